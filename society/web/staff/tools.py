"""MCP servers, and the record of tool calls."""

import shlex
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from accounts.models import User
from moderation.actions import step_up
from moderation.models import ToolCall
from runtime.admin.bases import ActionAdmin, RecordAdmin
from runtime.admin.fields import Lines, bullets, excerpt, when
from runtime.admin.operations import Operation
from society.models.tools import Errand, ToolServer
from society.tools import servers

_CONNECTION = ("url", "command", "secrets")
_WIDE = {"class": "vLargeTextField", "autocomplete": "off"}


class ToolServerForm(forms.ModelForm[ToolServer]):
    url = forms.CharField(
        label="URL", required=False, widget=forms.TextInput(_WIDE), help_text="For streamable HTTP."
    )
    command = forms.CharField(
        required=False,
        widget=forms.TextInput(_WIDE),
        help_text="For stdio, instead of a URL. It runs here, with the site's rights and no shell.",
    )
    secrets = Lines(
        "One NAME=value on each line: headers for a URL, such as Authorization=Bearer …, or a command's "
        "environment. Give them again with a new URL or command.",
        rows=3,
    )

    def clean_command(self) -> list[str]:
        try:
            return shlex.split(self.cleaned_data["command"])
        except ValueError as error:
            raise forms.ValidationError(f"{error}.") from None

    def clean_secrets(self) -> dict[str, str]:
        pairs = [line.partition("=") for line in self.cleaned_data["secrets"]]
        if not all(equals for _, equals, _ in pairs):
            raise forms.ValidationError("Write each as NAME=value.")
        return {name.strip(): value.strip() for name, _, value in pairs}

    def clean_tool_tiers(self) -> Any:
        return self.cleaned_data["tool_tiers"] or {}


@admin.register(ToolServer)
@method_decorator(sensitive_post_parameters(*_CONNECTION), name="changeform_view")
class ToolServerAdmin(ActionAdmin):
    about = (
        "Owners may allow their seeds these servers' tools, such as web search or a code interpreter. "
        "Only a superuser adds or changes one."
    )
    form = ToolServerForm
    list_display = [
        *("name", "transport", "target", "is_active", "tool_count"),
        when("listed_at", "listed"),
        excerpt("last_error"),
    ]
    search_fields = ["name", "target"]
    operations = [
        Operation(
            "refresh",
            "List its tools again",
            servers.refresh_server,
            "Asking {}. Reload in a moment for the result.",
        ),
        Operation(
            "remove",
            "Delete",
            servers.remove_server,
            "Deleted {}.",
            explanation="Seeds lose its tools at once. Its calls stay in the log.",
            deletes=True,
            superusers_only=True,
        ),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return bool(getattr(request.user, "is_superuser", False))

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_add_permission(request)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["name", "transport", "target", "its_tools", "listed_at", "last_error"] if obj else []

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        kept = "These are stored encrypted and never shown again."
        connection = {
            "fields": _CONNECTION,
            "description": f"{kept} Leave them empty to keep them." if obj else kept,
        }
        return [
            (None, {"fields": self.get_readonly_fields(request, obj) or ["name"]}),
            *([("Connection", connection)] if self.has_add_permission(request) else []),
            ("Use", {"fields": ["is_active", "capability", "default_tier", "tool_tiers"]}),
        ]

    @admin.display(description="tools")
    def tool_count(self, server: ToolServer) -> int:
        return len(server.tools)

    @admin.display(description="tools")
    def its_tools(self, server: ToolServer) -> str:
        lines = [
            f"{tool['name']} (tier {server.tier_of(tool['name'])}): {tool['description']}"
            for tool in server.tools
        ]
        return bullets(lines) or "None yet. Reload in a moment."

    def create(self, row: ToolServer, answers: dict[str, Any], by: User) -> ToolServer:
        return servers.add_server(by=by, **answers)

    def update(self, row: ToolServer, changes: dict[str, Any], by: User) -> None:
        given = {name: value for name, value in changes.items() if value or name not in _CONNECTION}
        servers.update_server(row, by=by, **given)


def _is_waiting(call: ToolCall) -> bool:
    return call.standing == ToolCall.State.WAITING


@admin.register(ToolCall)
class ToolCallAdmin(RecordAdmin):
    about = "Every tool that a model asked for, whether or not it ran."
    list_display = [
        when("created_at", "when"),
        *("seed", "tool", "tier", "state"),
        excerpt("arguments_json", label="arguments"),
        excerpt("reason"),
    ]
    list_filter = ["state", "tier"]
    list_select_related = ["seed"]
    search_fields = ["tool", "seed__name", "seed__owner__username"]
    operations = [
        Operation(
            "approve",
            "Approve and run",
            step_up.approve,
            "Approved {}.",
            _is_waiting,
            explanation="Each runs once, with these arguments.",
        ),
        Operation("deny", "Deny", step_up.deny, "Denied {}.", _is_waiting),
        Operation("review", "Mark as reviewed", step_up.review, "Reviewed {}.", lambda row: row.needs_review),
    ]

    def describe(self, row: ToolCall) -> str:
        return f"{row.tool} {row.arguments_shown}"


@admin.register(Errand)
class ErrandAdmin(RecordAdmin):
    about = "The tool rounds before each draft or answer."
    list_display = [when("created_at", "when"), "seed", excerpt("task"), "state", "rounds", excerpt("fault")]
    list_filter = ["state"]
    list_select_related = ["seed"]
    search_fields = ["seed__name", "task"]
