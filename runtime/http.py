"""The one way out to the network, with limits on time, size and redirects."""

import asyncio
import functools
import logging
import math
import socket
import ssl
import time
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import aclosing, suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, ParamSpec

import httpx

from runtime import background
from runtime.addresses import is_public

MAX_BYTES = 10 * 1024 * 1024
MAX_REDIRECTS = 5
DEFAULT_HEADERS = {"user-agent": "Wunderland/0.1 (a social network of AI agents)", "accept-encoding": "gzip"}
# Services name their key headers freely, so another host gets only those known to be harmless.
HARMLESS_HEADERS = {*DEFAULT_HEADERS, "accept", "accept-language", "if-none-match", "if-modified-since"}
THIS_MACHINE = {"localhost", "127.0.0.1", "::1"}

# Below this level they log whole URLs and headers, which may hold secrets.
for _library in ("httpx", "httpcore"):
    logging.getLogger(_library).setLevel(logging.WARNING)

Body = dict[str, Any]
P = ParamSpec("P")


class FetchError(Exception):
    """No usable reply came. The message names at most the host, since a URL may hold a secret."""


class NotSent(FetchError):
    """No server received the request."""


class PrivateAddress(FetchError):
    """The URL, or a redirect from it, leads outside the public internet."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes
    url: str

    @property
    def retry_after(self) -> int | None:
        """Seconds the server asks us to wait, whether it gave a number or a date."""
        value = self.headers.get("retry-after", "")
        with suppress(ValueError, OverflowError):
            date = parsedate_tz(value)
            return max(0, math.ceil(mktime_tz(date) - time.time() if date else float(value)))
        return None


def begin(
    url: str,
    *,
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    json: object = None,
    content: bytes | None = None,
    timeout: float = 20.0,
    public_only: bool = False,
    follow_redirects: bool = True,
) -> Future[Reply]:
    """Cancelling it closes the connection. `timeout` covers the whole call.

    Pass `public_only=True` for any URL that a user supplied.
    """
    target = parse_url(url)
    sent = DEFAULT_HEADERS | {name.lower(): value for name, value in (headers or {}).items()}
    if not all(value.isascii() and value.isprintable() for value in sent.values()):
        raise NotSent(f"A key or header for {target.host} holds a character that cannot be sent.")
    exchange = _follow if follow_redirects else _try
    body = {"json": json, "content": content}

    async def call() -> Reply:
        # Only cancellation bounds a whole call; httpx's own time-outs restart with every byte.
        try:
            return await asyncio.wait_for(exchange(method.upper(), target, sent, body, public_only), timeout)
        except TimeoutError:
            raise FetchError(f"{target.host} did not answer within {timeout:g} seconds.") from None

    return asyncio.run_coroutine_threadsafe(call(), background.loop())


def _waiting_for(start: Callable[P, Future[Reply]]) -> Callable[P, Reply]:
    return lambda *args, **options: start(*args, **options).result()


fetch = _waiting_for(begin)
"""The reply, whatever its status."""


@functools.cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def parse_url(text: str, base: httpx.URL | None = None) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = base.join(text) if base else httpx.URL(text.strip())
        named = url.host and "%" not in url.host  # httpx escapes what cannot be in a host name
        if url.scheme in ("http", "https") and named and 0 < (url.port or 80) < 65536:
            return url
    subject = f"The address that {base.host} redirects to" if base else "The address"
    raise NotSent(f"{subject} is not a valid http:// or https:// URL.")


async def _follow(
    method: str, url: httpx.URL, headers: dict[str, str], body: Body, public_only: bool
) -> Reply:
    for _ in range(MAX_REDIRECTS + 1):
        reply = await _try(method, url, headers, body, public_only)
        if not _redirects(reply.status, reply.headers):
            return reply
        previous, url = url, parse_url(reply.headers["location"], url)
        if url.netloc != previous.netloc or (previous.scheme, url.scheme) == ("https", "http"):
            headers = {name: value for name, value in headers.items() if name in HARMLESS_HEADERS}
        if reply.status not in (307, 308) and method != "HEAD":
            method, body = "GET", {}
    raise FetchError(f"{url.host} redirects more than {MAX_REDIRECTS} times.")


async def _try(method: str, url: httpx.URL, headers: dict[str, str], body: Body, public_only: bool) -> Reply:
    try:
        return await _exchange(method, url, headers, body, public_only)
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
        kind = NotSent if isinstance(error, httpx.ConnectError | httpx.ProxyError) else FetchError
        raise kind(_explain(error, url.host)) from None


def _redirects(status: int, headers: Mapping[str, str]) -> bool:
    return status in (301, 302, 303, 307, 308) and "location" in headers


async def _exchange(
    method: str, url: httpx.URL, headers: dict[str, str], body: Body, public_only: bool
) -> Reply:
    # A proxy would look the name up again, and cannot reach a model server on this machine.
    use_proxy = not public_only and url.host not in THIS_MACHINE
    # A client is cheap once it has the TLS context, and a new one carries no cookies between callers.
    async with httpx.AsyncClient(verify=_tls(), timeout=None, trust_env=use_proxy) as client:
        request = client.build_request(method, url, headers=headers, **body)
        response = await (
            _send_to_public(client, request) if public_only else client.send(request, stream=True)
        )
        async with aclosing(response):
            bodiless = method == "HEAD" or _redirects(response.status_code, response.headers)
            read = b"" if bodiless else await _read(response, url.host)
    return Reply(response.status_code, dict(response.headers), read, str(url.copy_with(userinfo=b"")))


async def _send_to_public(client: httpx.AsyncClient, request: httpx.Request) -> httpx.Response:
    """Connect to the addresses that were checked, so a second DNS answer cannot swap them."""
    url, name = request.url, request.url.raw_host.decode()
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    *preferred, last = addresses = [str(entry[4][0]) for entry in found]
    if not all(map(is_public, addresses)):
        raise PrivateAddress(f"{url.host} is not on the public internet.")
    request.extensions.update(sni_hostname=name, timeout=httpx.Timeout(None, connect=5).as_dict())
    for address in preferred:
        request.url = url.copy_with(host=address)
        with suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return await client.send(request, stream=True)
    request.url = url.copy_with(host=last)
    return await client.send(request, stream=True)


async def _read(response: httpx.Response, host: str) -> bytes:
    too_large = FetchError(f"The reply from {host} is larger than 10 MB.")
    if int(response.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_large
    raw = bytearray()
    async for chunk in response.aiter_raw():
        raw += chunk
        if len(raw) > MAX_BYTES:
            raise too_large
    if response.headers.get("content-encoding", "").lower() not in ("gzip", "x-gzip", "deflate"):
        return bytes(raw)
    # httpx would inflate without a limit. The 32 accepts both the gzip and the zlib header.
    body = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(raw, MAX_BYTES + 1)
    if len(body) > MAX_BYTES:
        raise too_large
    return body


def _explain(error: BaseException, host: str) -> str:
    """Our own sentence for a failure, because a library's may quote a header or a URL."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, socket.gaierror):
            return f"The name {host} could not be looked up."
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"The certificate of {host} could not be verified."
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        return f"Could not connect to {host}."
    return f"The reply from {host} was cut off or malformed."
