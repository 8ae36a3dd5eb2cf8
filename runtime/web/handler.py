"""Django's ASGI handler, with each request run from start to end on one of a few lasting threads.

The stock one makes a thread, and so a database connection, for every request, and changes thread at each
middleware. Every view here is synchronous, so that bought nothing, and it put no bound on connections.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from io import BytesIO
from typing import IO, Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import connections
from django.http import HttpResponseBase

from runtime.live import bells

from . import limits

READERS = 8
WRITERS = 16
"""A request that writes may wait for a web page or a model, so those have threads of their own."""
PROBED = ("/healthz", "/metrics")
"""Monitors ask each process by its own address. Neither answer holds a link, so any host will do."""

under_way: set[object] = set()


async def _rings_in_time(wait: bells.Wait, seconds: float, receive: Any) -> bool:
    """A client that hangs up gives its place back. Once the body is read, nothing else can be received."""
    ringing = asyncio.ensure_future(bells.waiting.rings(wait, seconds))
    hanging_up = asyncio.ensure_future(receive())
    try:
        await asyncio.wait([ringing, hanging_up], return_when=asyncio.FIRST_COMPLETED)
        if not ringing.done():
            raise RequestAborted
        return ringing.result()
    finally:
        ringing.cancel()
        hanging_up.cancel()


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._readers = ThreadPoolExecutor(READERS, "read")
        self._writers = ThreadPoolExecutor(WRITERS, "write")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        under_way.add(token := object())
        try:
            with await self.read_body(receive) as body:
                response, content = await self._answer(scope, body, receive)
        except RequestAborted:
            pass
        else:
            cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
            headers = [
                (name.encode(), value.encode("latin-1")) for name, value in [*response.items(), *cookies]
            ]
            await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
            await send({"type": "http.response.body", "body": content})
        finally:
            under_way.discard(token)

    async def _answer(self, scope: Any, body: IO[bytes], receive: Any) -> tuple[HttpResponseBase, bytes]:
        pool = self._readers if scope["method"] in ("GET", "HEAD") else self._writers
        loop = asyncio.get_running_loop()
        began = loop.time()
        while True:
            response, content = await loop.run_in_executor(
                pool, copy_context().run, self._respond, scope, body
            )
            wait: bells.Wait | None = getattr(response, "wait", None)
            if not wait or (left := began + wait.seconds - loop.time()) <= 0:
                return response, content
            if not await _rings_in_time(wait, left, receive):
                return response, content
            body = BytesIO(wait.body)

    def _respond(self, scope: Any, body: IO[bytes]) -> tuple[HttpResponseBase, bytes]:
        signals.request_started.send(sender=ASGIHandler, scope=scope)
        size, _ = body.seek(0, 2), body.seek(0)
        request, refusal = (
            (None, limits.too_large()) if size > limits.MAX_BODY else self.create_request(scope, body)
        )
        if request is not None and request.path in PROBED:
            request.META["HTTP_HOST"] = "localhost"
        response: Any = refusal if request is None else self.get_response(request)
        try:
            # Only static files are streamed, and they are small.
            return response, response.getvalue()
        finally:
            response.close()
            if scope["method"] not in ("GET", "HEAD"):
                connections.close_all()
