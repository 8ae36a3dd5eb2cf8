"""What one client may ask of one process. Counted in memory, so that a refusal costs next to nothing."""

import math
import threading
import time
from collections import OrderedDict
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.http import HttpResponse, JsonResponse

MAX_BODY = 25 * 2**20
"""A persona file of 20 MB, with room to spare."""
MOST_CLIENTS = 50_000


def too_large() -> HttpResponse:
    message = f"A request is at most {MAX_BODY // 2**20} MB."
    return JsonResponse({"code": "body_too_large", "message": message}, status=413)


def client_address(peer: str, forwarded_for: str) -> str:
    """An https site stands behind a proxy, which names the client last in X-Forwarded-For."""
    try:
        return (
            str(ip_address(forwarded_for.rpartition(",")[2].strip()))
            if settings.SECURE_PROXY_SSL_HEADER
            else peer
        )
    except ValueError:
        return peer


def client_of(address: str) -> str:
    """Whoever has one IPv6 address has the whole /64 round it."""
    if ":" not in address:
        return address
    return str(IPv6Address(address).ipv4_mapped or ip_network((address.partition("%")[0], 64), strict=False))


class Allowance:
    """So many a minute for each client, all of which may come at once."""

    def __init__(self) -> None:
        self._owed_until: OrderedDict[str, float] = OrderedDict()
        self._lock = threading.Lock()

    def wait(self, client: str, per_minute: int) -> int:
        """Seconds until the client may ask again; 0 if it may now."""
        owed = self._owed_until.get(client, 0) - time.monotonic()
        return max(0, math.ceil(owed + 60 / per_minute - 60))

    def charge(self, client: str, per_minute: int) -> None:
        with self._lock:
            self._owed_until[client] = (
                max(self._owed_until.pop(client, 0), time.monotonic()) + 60 / per_minute
            )
            if len(self._owed_until) > MOST_CLIENTS:
                self._owed_until.popitem(last=False)
