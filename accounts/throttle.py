"""Hourly limits on what leaves no row behind, or one that its maker can delete. Axes limits signing in."""

from datetime import timedelta

from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from runtime import clock
from runtime.rates import require_room
from runtime.transactions import write
from runtime.web import limits

from .models import Attempt

HOUR = timedelta(hours=1)


def client_address(request: HttpRequest) -> str:
    return limits.client_address(
        request.META.get("REMOTE_ADDR", ""), request.META.get("HTTP_X_FORWARDED_FOR", "")
    )


def _digest(what: str, who: str) -> str:
    return salted_hmac(what, who, algorithm="sha256").hexdigest()


@write()
def count(what: str, who: str, *, limit: int, rule: str, code: str = "") -> None:
    """Count one more attempt, or refuse it. Only a keyed hash of `who` is stored."""
    digest = _digest(what, who)
    Attempt.objects.filter(at__lt=clock.now() - HOUR).delete()
    require_room(Attempt.objects.filter(digest=digest), "at", limit, HOUR, code or f"too_many_{what}", rule)
    Attempt.objects.create(digest=digest)


@write()
def forget(what: str, who: str) -> None:
    Attempt.objects.filter(digest=_digest(what, who)).delete()
