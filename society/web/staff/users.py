from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin as PasswordsAdmin
from django.contrib.auth.models import Group
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from accounts import credits, recovery
from accounts.membership import require_free_name
from accounts.models import User, welcome
from runtime.admin.bases import ActionAdmin
from runtime.admin.fields import when
from runtime.admin.operations import Operation
from runtime.transactions import write
from runtime.validation import InvalidField
from society.roster.account_deletion import delete_account

# The product has two roles, staff and superuser, and never asks about a group or a permission.
admin.site.unregister(Group)


class GrantForm(forms.Form):
    amount = forms.IntegerField(
        label="Credits", min_value=1, max_value=credits.MAX_GRANT, help_text="For each user."
    )


def _is_present(user: User) -> bool:
    return not user.username.startswith("deleted#")


def _delete(user: User, *, by: User) -> None:
    delete_account(user)


@admin.register(User)
class UserAdmin(ActionAdmin, PasswordsAdmin[User]):
    about = "Staff can use all of admin. Only superusers add, edit and delete users."
    list_display = [
        "username",
        "email",
        "credits",
        "is_active",
        "is_staff",
        when("last_login", "last sign-in"),
    ]
    list_filter = ["is_staff", "is_superuser", "is_active"]
    search_fields = ["username", "email"]
    ordering = ["username"]
    filter_horizontal = []
    readonly_fields = ["credits", "last_login", "date_joined"]
    fieldsets = [
        (None, {"fields": ["username", "password", "email", "email_drafts", "credits"]}),
        ("Access", {"fields": ["is_active", "is_staff", "is_superuser", "last_login", "date_joined"]}),
    ]
    operations = [
        Operation("grant", "Grant credits", credits.grant, "Granted credits to {}.", _is_present, GrantForm),
        Operation(
            "delete",
            "Delete the account",
            _delete,
            "Deleted the account of {}.",
            _is_present,
            explanation="This erases the person, their signals and reports, and their citizens with all that "
            "those wrote. The ledgers stay. It cannot be undone.",
            superusers_only=True,
        ),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return getattr(request.user, "is_superuser", False)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_add_permission(request) and (obj is None or _is_present(obj))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj is None or self.has_change_permission(request, obj):
            return super().get_fieldsets(request, obj)
        return [(None, {"fields": ["username", "email", "credits"]}), self.fieldsets[1]]

    def create(self, row: User, answers: dict[str, Any], by: User) -> User:
        require_free_name(row.username)
        row.save()
        welcome(row)
        return row

    def update(self, row: User, changes: dict[str, Any], by: User) -> None:
        if "username" in changes:
            require_free_name(row.username, besides=row.pk)
        for right in ("is_active", "is_staff", "is_superuser"):
            if row == by and not getattr(row, right):
                raise InvalidField(right, "you would lock yourself out; another superuser can do this.")
        row.save()

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        with write():  # Django saves the whole row, balance included
            response = super().user_change_password(request, id, form_url)
            if isinstance(response, HttpResponseRedirect) and request.method == "POST":
                recovery.shut_out_others(User.objects.get(pk=id))
                messages.info(request, "The user's API tokens are revoked.")
            return response
