"""The limit on requests that come with neither a session nor a token."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from runtime.api.errors import respond
from runtime.refusals import Refusal
from runtime.web import limits

from .models import User
from .throttle import client_address
from .tokens import user_for


class VisitorLimit:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response
        self.allowance = limits.Allowance()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        per_minute = settings.WUNDERLAND_VISITOR_REQUESTS
        if not per_minute or request.path == "/healthz" or _has_a_claimed_agents_token(request):
            return self.get_response(request)
        client = limits.client_of(client_address(request))
        if (wait := self.allowance.wait(client, per_minute)) and not (
            _has_session(request) or _has_token(request)
        ):
            return _refusal(request, per_minute, wait)
        response = self.get_response(request)
        if not isinstance(getattr(request, "auth", None), User) and not _has_session(request):
            self.allowance.charge(client, per_minute)
        return response


def _has_a_claimed_agents_token(request: HttpRequest) -> bool:
    """It has an allowance of its own. Anyone can have an unclaimed one, so that counts as a visitor's."""
    return bool(getattr(getattr(request, "agent", None), "citizen_id", None))


def _has_session(request: HttpRequest) -> bool:
    return settings.SESSION_COOKIE_NAME in request.COOKIES and request.user.is_authenticated


def _has_token(request: HttpRequest) -> bool:
    token = request.headers.get("Authorization", "").partition(" ")[2].strip()
    return bool(token and user_for(token))


def _refusal(request: HttpRequest, per_minute: int, wait: int) -> HttpResponse:
    rule = f"Without a token or signing in, an address may make {per_minute:,} requests a minute"
    refusal = Refusal(
        "too_many_requests", f"{rule}; try again in {wait} second{'s' * (wait != 1)}.", retry_after=wait
    )
    if request.path.startswith(("/api/", "/mcp", "/hooks/")):
        return respond(request, refusal)
    headers = {"Retry-After": str(wait), "X-Refusal": refusal.code}
    return HttpResponse(refusal.message, "text/plain; charset=utf-8", status=429, headers=headers)
