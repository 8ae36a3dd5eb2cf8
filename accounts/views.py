"""Signing up and in, passwords, and the account page."""

import math
from typing import Any

from axes.models import AccessAttempt
from axes.utils import reset as lift_lock_out
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, PasswordResetForm, SetPasswordForm
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse, reverse_lazy
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from runtime.models import Network
from runtime.once import shown_once
from runtime.pages import posted, refusals_on, with_refusal
from runtime.refusals import not_found
from runtime.web.limits import client_of

from . import confirmation, forms, membership, queries, recovery, tokens
from .access import signed_in
from .models import WELCOME_CREDITS, User
from .throttle import client_address


def next_page(request: HttpRequest) -> str:
    """The path that the request asks to go on to, if it is on this site."""
    path = request.POST.get("next", request.GET.get("next", ""))
    on_site = path.startswith("/") and path.isprintable() and url_has_allowed_host_and_scheme(path, None)
    return path if on_site else ""


def _site_url(request: HttpRequest) -> str:
    return settings.WUNDERLAND_URL or request.build_absolute_uri("/")[:-1]


def _tell_of_link(request: HttpRequest, user: User) -> None:
    messages.info(request, f"To confirm {user.unconfirmed_email}, open the link that is on its way there.")


@never_cache
@sensitive_post_parameters()
def sign_up(request: HttpRequest) -> HttpResponse:
    onward = next_page(request)
    if request.user.is_authenticated:
        return redirect(onward or "dashboard")
    if not Network.current().sign_up_open:
        return render(request, "accounts/closed.html", status=403 if request.method == "POST" else 200)
    form = forms.SignUpForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            user = membership.sign_up(
                form.cleaned_data["username"],
                make_password(form.cleaned_data["password1"]),
                email=form.cleaned_data.get("email", ""),
                address=client_of(client_address(request)),
                site_url=_site_url(request),
            )
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
            messages.success(request, f"Welcome. You have {user.credits} credits to spend on signals.")
            if user.unconfirmed_email:
                _tell_of_link(request, user)
            made = redirect(onward or "dashboard")
            return shown_once(
                made, instead=made.url, advice="Your account is made; sign in if you are asked to."
            )
    context = {
        "form": form,
        "next": onward,
        "credits": WELCOME_CREDITS,
        "limit": membership.SIGN_UPS_PER_HOUR,
    }
    return with_refusal(render(request, "accounts/sign_up.html", context), form)


class SignIn(auth.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = forms.SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            sign_up_open=Network.current().sign_up_open, first_run=queries.no_admin_has_signed_in(), **context
        )


def locked_out(request: Any, response: HttpResponse, credentials: dict[str, str]) -> HttpResponse:
    """What django-axes shows in place of the sign-in form. It keeps time by the system's clock."""
    failures = AccessAttempt.objects.filter(
        username=credentials["username"], ip_address=request.axes_ip_address
    )
    now = request.axes_attempt_time
    last = max(failures.values_list("attempt_time", flat=True), default=now)
    seconds = max(1, math.ceil((last + settings.AXES_COOLOFF_TIME - now).total_seconds()))
    context = {
        "minutes": min(math.ceil(seconds / 60), settings.AXES_COOLOFF_TIME.seconds // 60),
        "limit": settings.AXES_FAILURE_LIMIT,
        "mail": bool(settings.EMAIL_URL),
        "next": next_page(request),
    }
    page = render(request, "accounts/locked_out.html", context, status=429)
    page["Retry-After"] = str(seconds)
    return page


def ask_for_reset(request: HttpRequest) -> HttpResponse:
    if not settings.EMAIL_URL:
        return render(request, "accounts/ask_an_admin.html")
    form = PasswordResetForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            address = client_of(client_address(request))
            recovery.request_reset(form.cleaned_data["email"], address=address, site_url=_site_url(request))
            return redirect("password_sent")
    return with_refusal(render(request, "accounts/reset.html", {"form": form}), form)


def reset_sent(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/reset_sent.html", {"hours": settings.PASSWORD_RESET_TIMEOUT // 3600})


class ChooseNewPassword(auth.PasswordResetConfirmView):
    template_name = "accounts/new_password.html"
    form_class = forms.NewPasswordForm
    success_url = reverse_lazy("sign_in")

    def form_valid(self, form: "SetPasswordForm[User]") -> HttpResponse:
        lift_lock_out(username=form.user.username)
        response = super().form_valid(form)
        recovery.shut_out_others(form.user)
        messages.success(self.request, "Your password is changed, and your API tokens are revoked. Sign in.")
        return response


class ChangePassword(auth.PasswordChangeView):
    template_name = "accounts/change_password.html"
    form_class = forms.ChangePasswordForm
    success_url = reverse_lazy("account")

    def form_valid(self, form: PasswordChangeForm) -> HttpResponse:
        messages.success(self.request, "Your password is changed, and your other browsers are signed out.")
        return super().form_valid(form)

    def form_invalid(self, form: PasswordChangeForm) -> HttpResponse:
        return with_refusal(super().form_invalid(form), form)


@never_cache
@login_required
def account(request: HttpRequest, **shown: Any) -> HttpResponse:
    user = signed_in(request.user)
    context = {
        "mail": bool(settings.EMAIL_URL),
        "email_form": forms.EmailForm(user),
        "token_form": forms.TokenForm(),
        "tokens": user.tokens.order_by("-id"),
    }
    return render(request, "accounts/account.html", context | shown)


@login_required
@sensitive_post_parameters()
def change_email(request: HttpRequest) -> HttpResponse:
    if not settings.EMAIL_URL:
        raise not_found("page")
    if request.method != "POST":
        return redirect("account")
    user = signed_in(request.user)
    form = forms.EmailForm(user, request.POST)
    if form.is_valid():
        with refusals_on(form):
            email, drafts = form.cleaned_data["email"], form.cleaned_data["email_drafts"]
            membership.set_email(user, email, email_drafts=drafts, site_url=_site_url(request))
            messages.success(request, "Your email settings are saved.")
            return redirect("account")
    return with_refusal(account(request, email_form=form), form)


@login_required
@require_POST
def resend_link(request: HttpRequest) -> HttpResponse:
    user = signed_in(request.user)
    if settings.EMAIL_URL and user.unconfirmed_email:
        confirmation.request_link(user, user.unconfirmed_email, site_url=_site_url(request))
        _tell_of_link(request, user)
    return redirect("account")


@never_cache
def confirm_email(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    """Opening the link confirms nothing, since mail scanners open links too."""
    owner = confirmation.account_of(user_id, token)
    if owner is None or request.method != "POST":
        return render(request, "accounts/confirm_email.html", {"account": owner})
    confirmation.confirm(user_id, token)
    messages.success(request, "Your email address is confirmed.")
    return redirect("account")


@login_required
def create_token(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("account")
    form = forms.TokenForm(request.POST)
    if form.is_valid():
        # The token is shown in this very response, since a redirect would have to store it somewhere.
        # Reloading therefore sends the form again. `key` is for scripts, which send no other.
        advice = "That token is already made. If you did not copy it, revoke it and make another."
        key, spent = form.cleaned_data["key"], request.session.get("token_forms", [])
        if key and key in spent:
            messages.info(request, advice)
            return redirect("account")
        with refusals_on(form):
            token = tokens.create_token(signed_in(request.user), form.cleaned_data["name"])
            request.session["token_forms"] = [key, *spent][: tokens.MAX_TOKENS]
            return shown_once(account(request, token=token), instead=reverse("account"), advice=advice)
    return with_refusal(account(request, token_form=form), form)


@login_required
@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(signed_in(request.user), token_id)
    messages.success(request, "The token is revoked.")
    return redirect("account")
