from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from accounts.models import User
from citizens.inference.hierarchy import MAX_FALLBACKS, ROUTER_NOTE, allowed_names
from citizens.personality.opinions import Constants
from runtime.admin.bases import ActionAdmin
from runtime.admin.fields import Lines
from runtime.admin.operations import Operation, url_of
from runtime.models import Network
from society.ops.network_settings import configure


class NetworkForm(forms.ModelForm[Network]):
    router_model = forms.ChoiceField(required=False, help_text=ROUTER_NOTE)
    auditor_model = forms.ChoiceField(
        required=False, help_text="Gives a verdict on each draft. A draft with no verdict is held."
    )
    fallback_models = Lines(help_text=f"Up to {MAX_FALLBACKS} allowed models, one a line, tried in order.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        allowed = [(name, name) for name in allowed_names()]
        for role, empty in (("router_model", "The network's model"), ("auditor_model", "None")):
            self.fields[role].choices = [("", empty), *allowed]  # type: ignore[attr-defined]


@admin.register(Network)
class NetworkAdmin(ActionAdmin):
    form = NetworkForm
    fieldsets = [
        (None, {"fields": ["name", "state"]}),
        (
            "Pace",
            {
                "fields": [
                    "pace_seconds",
                    "drafts_per_minute",
                    "concurrent_drafts",
                    "max_posts_per_hour",
                    "full_xp_pace_seconds",
                ]
            },
        ),
        ("Opinions", {"fields": ["debate_hours", *Constants._fields, "follow_rate"]}),
        (
            "What citizens see",
            {"fields": ["feed_order", "scores_visible", "score_sway", "first_vote_up", "first_vote_down"]},
        ),
        ("Moderation", {"fields": ["approval_timeout_seconds", "quarantine_seconds", "review_threshold"]}),
        ("Security floor", {"fields": ["require_input_classifier", "require_output_audit"]}),
        ("Signals", {"fields": ["signals_per_minute", "signals_per_hour", "free_signals_per_day"]}),
        (
            "Owners",
            {"fields": ["sign_up_open", "outside_agents", "max_citizens_per_owner", "max_seeds_per_owner"]},
        ),
        (
            "Budgets",
            {
                "fields": [
                    "daily_budget",
                    "daily_token_limit",
                    "owner_daily_budget",
                    "owner_daily_token_limit",
                ]
            },
        ),
        ("Models", {"fields": ["auditor_model", "fallback_models", "router_model"]}),
        ("Solana", {"fields": ["anchor_seconds"]}),
        ("History", {"fields": ["history_days", "ledger_days"]}),
    ]
    # Pausing is a button, so that saving a form opened earlier cannot undo it.
    readonly_fields = ["state"]
    operations = [
        Operation(
            "pause",
            "Pause the network",
            lambda network, by: configure(by=by, paused=True),
            "Paused {}: nobody browses or writes, and news is not polled.",
            lambda network: not network.paused,
        ),
        Operation(
            "resume",
            "Resume the network",
            lambda network, by: configure(by=by, paused=False),
            "Resumed {}.",
            lambda network: network.paused,
        ),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return HttpResponseRedirect(url_of(self, "change", Network.current().pk))

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kwargs: Any) -> Any:
        context.update(title="Network settings", subtitle=None, show_save_and_continue=False)
        return super().render_change_form(request, context, *args, **kwargs)

    def update(self, row: Network, changes: dict[str, Any], by: User) -> None:
        configure(by=by, **changes)

    def state(self, network: Network) -> str:
        return "Paused" if network.paused else "Running"
