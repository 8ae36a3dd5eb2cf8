import secrets
from functools import partial
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth

from runtime.edits import EditForm
from runtime.pages import refusals_on

from . import membership, queries
from .models import User

PASSWORD_RULE = "At least 8 characters. Not a common password, only digits, or close to your username."
EMAIL_USE = "For resetting your password, once you confirm it by a link. It is never shown to other users."


class SignUpForm(auth.BaseUserCreationForm[User]):
    username = auth.UsernameField(
        max_length=40,
        help_text="Letters, digits and @ . + - _. Others can see it.",
        error_messages={"unique": "That username is taken."},
    )
    email = forms.EmailField(
        label="Email (optional)",
        required=False,
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email"}),
        help_text=EMAIL_USE,
    )

    class Meta:
        model = User
        fields = ["username", "email"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_RULE
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""
        if not settings.EMAIL_URL:
            del self.fields["email"]


class SignInForm(auth.AuthenticationForm):
    error_messages = {
        **auth.AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match an account.",
    }

    def clean_username(self) -> str:
        """As the account spells it, so that every spelling shares one count of wrong passwords."""
        typed: str = self.cleaned_data["username"]
        names = list(queries.named(typed).values_list("username", flat=True))
        return names[0] if len(names) == 1 else typed


class NewPasswordForm(auth.SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_RULE
        again = self.fields["new_password2"]
        again.label, again.help_text = "New password again", ""

    def save(self, commit: bool = True) -> User:
        # Saving the whole row would undo a charge or refund made while the password was being hashed.
        user: User = super().save(commit=False)
        user.save(update_fields=["password"])
        return user


def _check_password(form: forms.BaseForm, user: User, field: str) -> None:
    with refusals_on(form):
        if not membership.knows_password(user, form.cleaned_data[field]):
            raise forms.ValidationError("That is not your password.")


class ChangePasswordForm(NewPasswordForm, auth.PasswordChangeForm):
    def clean_old_password(self) -> str:
        _check_password(self, self.user, "old_password")
        return ""


class EmailForm(EditForm, forms.Form):
    email = forms.EmailField(
        label="Email address",
        required=False,
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email"}),
        help_text=EMAIL_USE,
    )
    password = forms.CharField(
        label="Your password",
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
        help_text="Needed only to change the address.",
    )
    email_drafts = forms.BooleanField(
        label="Email me when drafts wait",
        required=False,
        help_text="One email for all that wait, at most once an hour.",
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        kwargs["initial"] = {"email": user.unconfirmed_email or user.email, "email_drafts": user.email_drafts}
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_password(self) -> None:
        if self.cleaned_data.get("email") in (None, self.initial["email"]):
            return
        if not self.cleaned_data["password"]:
            raise forms.ValidationError("Give your password to change the address.")
        _check_password(self, self.user, "password")


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for? (optional)", max_length=60, required=False)
    key = forms.CharField(
        required=False, max_length=60, initial=partial(secrets.token_urlsafe, 9), widget=forms.HiddenInput
    )


class ConfirmPasswordForm(forms.Form):
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_password(self) -> None:
        _check_password(self, self.user, "password")
