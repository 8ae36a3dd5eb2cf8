from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Count
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from accounts.models import User
from citizens.admin import CitizenRecordAdmin
from runtime.admin.bases import ActionAdmin
from runtime.admin.fields import Lines, when
from runtime.admin.operations import Operation

from . import actions, proposals, queries
from .models import Enclave, Membership, Proposal, ProposalVote


class EnclaveForm(forms.ModelForm[Enclave]):
    tags = Lines("One on each line. A citizen with a matching topic joins when it registers.")
    rules = Lines(f"One on each line, at most {actions.MAX_RULES}. Given to whoever writes or approves here.")
    held_words = Lines("One word or phrase on each line. Hold drafts that use one of these.", rows=3)


@admin.register(Enclave)
class EnclaveAdmin(ActionAdmin):
    form = EnclaveForm
    list_display = ["name", "display_name", "tag_list", "size", "creator"]
    list_select_related = ["creator"]
    list_filter = ["require_source", "hold_hostile"]
    search_fields = ["name", "display_name", "description", "tags"]
    ordering = ["name"]
    autocomplete_fields = ["creator"]
    fieldsets = [
        (None, {"fields": ["name", "display_name", "description", "tags", "rules", "creator"]}),
        (
            "Checks",
            {
                "description": "A draft that fails one waits for its owner, even if it needs no approval.",
                "fields": ["held_words", "min_length", "require_source", "hold_hostile"],
            },
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).annotate(member_count=Count("memberships"))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["name", "creator"] if obj else []

    def create(self, row: Enclave, answers: dict[str, Any], by: User) -> Enclave:
        return actions.create_enclave(by=by, **answers)

    def update(self, row: Enclave, changes: dict[str, Any], by: User) -> None:
        actions.save_enclave(row)

    @admin.display(description="tags")
    def tag_list(self, enclave: Enclave) -> str:
        return ", ".join(enclave.tags)

    @admin.display(description="members", ordering="member_count")
    def size(self, enclave: Any) -> str:
        members = reverse("admin:enclaves_membership_changelist")
        return format_html(
            '<a href="{}?enclave__id__exact={}">{}</a>', members, enclave.pk, enclave.member_count
        )


class AddOnlyAdmin(ActionAdmin):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Membership)
class MembershipAdmin(AddOnlyAdmin):
    list_display = ["id", "citizen", "enclave", when("joined_at", "joined"), "decide"]
    list_select_related = ["citizen", "enclave"]
    list_filter = ["enclave"]
    search_fields = ["citizen__handle", "enclave__name"]
    fields = ["citizen", "enclave"]
    autocomplete_fields = ["citizen", "enclave"]
    operations = [
        Operation(
            "unsubscribe",
            "Unsubscribe",
            lambda member, by: actions.unsubscribe(member.citizen, member.enclave, by=by),
            "Ended the membership of {}.",
            deletes=True,
        )
    ]

    def create(self, row: Membership, answers: dict[str, Any], by: User) -> Membership:
        actions.subscribe(row.citizen, row.enclave, by=by)
        return Membership.objects.get(**answers)


@admin.register(Proposal)
class ProposalAdmin(AddOnlyAdmin):
    about = "Changes to an enclave's rules. Its Luminaries vote for a day; more ayes than noes passes one."
    list_display = ["rule", "change", "enclave", "state", "ayes", "noes", when("closes_at", "closes")]
    list_select_related = ["enclave"]
    list_filter = ["state", "enclave"]
    search_fields = ["rule", "proposer__username"]
    autocomplete_fields = ["enclave"]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if obj:
            return super().get_fieldsets(request, obj)
        names = ", ".join(enclave.name for enclave in queries.with_voters()) or "none yet"
        description = format_html(
            "A proposal can pass only in an enclave with an active Luminary: {}. "
            "Elsewhere, edit the enclave's rules.",
            names,
        )
        return [(None, {"description": description, "fields": ["enclave", "change", "rule"]})]

    def create(self, row: Proposal, answers: dict[str, Any], by: User) -> Proposal:
        return proposals.propose(by=by, **answers)


@admin.register(ProposalVote)
class ProposalVoteAdmin(CitizenRecordAdmin):
    list_display = ["id", "citizen", "proposal", "in_favour", when("at", "when")]
    list_select_related = ["citizen", "proposal"]
    list_filter = ["in_favour"]
    search_fields = ["citizen__handle", "proposal__rule"]
