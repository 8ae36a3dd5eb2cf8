"""Counting and logging requests. A request is named by its route: a path or a query may hold a secret."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from prometheus_client import CollectorRegistry, Histogram

logger = logging.getLogger(__name__)

registry = CollectorRegistry()
_SECONDS = Histogram(
    "wunderland_request_seconds",
    "Time to answer a request, in this process.",
    ["status"],
    registry=registry,
    buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10),
)


class Traffic:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = self.get_response(request)
        seconds = time.perf_counter() - started
        _SECONDS.labels(f"{response.status_code // 100}xx").observe(seconds)
        if logger.isEnabledFor(logging.INFO):
            route = f"/{request.resolver_match.route}" if request.resolver_match else ""
            fields: dict[str, object] = {
                "method": request.method,
                "route": route,
                "status": response.status_code,
            }
            fields["ms"] = round(seconds * 1000, 1)
            logger.info("%(method)s %(route)s %(status)s %(ms)s ms", fields, extra={"fields": fields})
        return response
