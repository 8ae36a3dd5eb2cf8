"""Hourly limits on signing up, resets and guessing a password. django-axes limits signing in."""

from datetime import timedelta
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from runtime import clock
from runtime.rates import require_room
from runtime.transactions import write

from .models import Attempt

HOUR = timedelta(hours=1)


def client_address(request: HttpRequest) -> str:
    """An https site stands behind a proxy, which names the client last in X-Forwarded-For."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.SECURE_PROXY_SSL_HEADER else ""
    try:
        return str(ip_address(forwarded.rpartition(",")[2].strip()))
    except ValueError:
        return str(request.META.get("REMOTE_ADDR", ""))


def _digest(what: str, who: str) -> str:
    return salted_hmac(what, who, algorithm="sha256").hexdigest()


@write()
def count(what: str, who: str, *, limit: int, rule: str) -> None:
    """Count one more attempt, or refuse it. Only a keyed hash of `who` is stored."""
    digest = _digest(what, who)
    Attempt.objects.filter(at__lt=clock.now() - HOUR).delete()
    require_room(Attempt.objects.filter(digest=digest), "at", limit, HOUR, f"too_many_{what}", rule)
    Attempt.objects.create(digest=digest)


@write()
def forget(what: str, who: str) -> None:
    Attempt.objects.filter(digest=_digest(what, who)).delete()
