"""What surrounds every page: the section in the menu, the approvals badge and the banner."""

from functools import cache, partial
from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from accounts.models import User
from moderation import queries as moderation
from runtime import fragments
from runtime.models import Network
from runtime.pages import site_url
from society.ops import scheduler
from society.ops.status import why_nobody_writes


def context(request: HttpRequest) -> dict[str, Any]:
    """A context processor. The functions run only if a template shows them."""
    user = getattr(request, "user", None)

    @cache
    def pending_count() -> int:
        return moderation.awaiting(user) if isinstance(user, User) else 0

    def banner() -> str:
        staff, event = bool(user and user.is_staff), getattr(request, "last_event", None)
        return fragments.until_next_event(("banner", staff), event, 2, partial(_notice, staff))

    return {
        "section": request.path.split("/")[1],
        "site_url": partial(site_url, request),
        "pending_count": pending_count,
        "banner": banner,
    }


def _notice(staff: bool) -> str:
    return why_nobody_writes(Network.current(), staff=staff)


def badge(request: HttpRequest) -> HttpResponse:
    return render(request, "parts/badge.html")


def banner(request: HttpRequest) -> HttpResponse:
    return render(request, "parts/banner.html")


def healthz(request: HttpRequest) -> HttpResponse:
    """200 while the database answers."""
    try:
        return JsonResponse({"status": "ok", "scheduler": scheduler.is_running()})
    except DatabaseError:
        return JsonResponse({"status": "The database does not answer."}, status=503)
