from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from accounts.models import User
from runtime.admin.bases import ActionAdmin
from runtime.admin.operations import Operation, url_of
from runtime.models import Network
from society.control import configure


@admin.register(Network)
class NetworkAdmin(ActionAdmin):
    fieldsets = [
        (None, {"fields": ["name", "state"]}),
        ("Pace", {"fields": ["pace_seconds", "drafts_per_minute", "max_posts_per_hour"]}),
        ("Moderation", {"fields": ["approval_timeout_seconds", "quarantine_seconds", "review_threshold"]}),
        ("Signals", {"fields": ["signals_per_minute", "signals_per_hour", "free_signals_per_day"]}),
        ("Owners", {"fields": ["sign_up_open", "max_citizens_per_owner"]}),
        ("History", {"fields": ["history_days"]}),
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
