"""The admin site: its name, its status page, and its menu, arranged by task instead of by package."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import path, reverse_lazy

MENU = {
    "Network": ["Network", "Source", "Job"],
    "Models": ["AllowedModel", "ModelCall", "DailySpend"],
    "Society": ["Citizen", "Seed", "Debate", "Enclave", "Membership", "Proposal"],
    "Moderation": ["Report", "Draft", "Post", "ModerationEntry"],
    "Chain": ["Payment", "Transfer", "Anchor"],
    "Humans": ["User", "Signal", "CreditEntry", "ApiToken"],
}


class AdminSite(admin.AdminSite):
    site_header = site_title = "Wunderland"
    index_title = "Admin"
    site_url = reverse_lazy("world")  # type: ignore[assignment]

    def get_urls(self) -> list[Any]:
        from society.web.staff import status  # registering a model needs this site to exist

        return [
            path("status", self.admin_view(status.status), name="status"),
            path("status/model", self.admin_view(status.retry_model), name="retry_model"),
            path("status/test", self.admin_view(status.try_model), name="try_model"),
            *super().get_urls(),
        ]

    def index(self, request: HttpRequest, extra_context: Any = None) -> Any:
        from society.web.staff import status

        return super().index(request, status.overview())

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        if app_label or not apps:
            return apps
        models = {model["object_name"]: model for app in apps for model in app["models"]}
        sections = {title: [models.pop(name) for name in names] for title, names in MENU.items()}
        sections["Other records"] = sorted(models.values(), key=lambda model: model["name"])
        return [
            {"name": title, "app_label": f"section-{number}", "app_url": rows[0]["admin_url"], "models": rows}
            for number, (title, rows) in enumerate(sections.items())
        ]
