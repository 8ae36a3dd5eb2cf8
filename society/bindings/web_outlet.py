"""What an Apprise plugin gets in place of `requests`.

Left alone, a plugin would connect to any address, follow redirects, read without limit, sleep for as long as
a 429 asks, and tell nobody why it failed.
"""

import io
import math
import time
from functools import partialmethod
from typing import Any

import requests

from runtime import http

from . import faults


class WebOutlet:
    def __init__(self, *, public_only: bool) -> None:
        self.fault: faults.Undelivered | None = None
        """Of the latest exchange."""
        self._public_only = public_only
        self._deadline = time.monotonic() + faults.SECONDS

    def __getattr__(self, name: str) -> Any:
        """Its status codes and exceptions, but no other way of sending."""
        if name == "codes" or name in vars(requests.exceptions):
            return getattr(requests, name)
        raise AttributeError(name)

    def request(self, method: str, url: str, **options: Any) -> requests.Response:
        parts = {name: options.get(name) for name in ("params", "data", "headers", "auth")}
        if isinstance(parts["data"], str):
            parts["data"] = parts["data"].encode()
        asked = requests.Request(method, url, **parts).prepare()
        body: Any = asked.body
        try:
            reply = http.fetch(
                str(asked.url),
                method=method,
                headers={name: str(value) for name, value in asked.headers.items()},
                content=body.encode() if isinstance(body, str) else body,
                timeout=max(0, math.ceil(self._deadline - time.monotonic())),
                public_only=self._public_only,
                follow_redirects=False,
            )
        except http.FetchError as error:
            self.fault = faults.of_error(error, url)
            raise requests.ConnectionError from None
        self.fault = faults.of_reply(reply)
        if self.fault and self.fault.passing:
            raise requests.ConnectionError
        response = requests.Response()
        response.status_code, response.raw = reply.status, io.BytesIO(reply.body)
        response.headers.update(reply.headers)
        return response

    get = partialmethod(request, "GET")
    post = partialmethod(request, "POST")
    put = partialmethod(request, "PUT")
