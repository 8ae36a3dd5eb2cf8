"""Sending to a Matrix room. Apprise only reads the destination.

Its sending signs in for every message, which Synapse allows five times and then once in five minutes. It also
registers an account when a password is wrong, and creates a room when an alias is.
"""

import json
import math
import re
import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urljoin

from runtime import http
from runtime.refusals import Refusal
from runtime.sealing import seal, unseal
from society.models.bindings import Binding

from . import faults
from .faults import Undelivered

_WHOLE_ROOM = re.compile(r".+:.+|![\w-]{43}")
"""From room version 12, an id is a hash with no server part."""
_NO_ROOM = "Check the room's address, and that the account is invited and may write there."


def send(binding: Binding, destination: Any, *, key: str, text: str) -> None:
    """`destination` is Apprise's plugin. A new session is left on `binding`, for the caller to save."""
    server = _Homeserver(destination, public_only=not binding.may_reach_private_hosts)
    if not destination.user:
        return server.post(destination.password or "", key, text)
    with suppress(Refusal, _SignedOut):
        return server.post(unseal(binding.sealed_session), key, text)
    binding.sealed_session = seal(token := server.sign_in())
    return server.post(token, key, text)


class _SignedOut(Undelivered):
    """The access token is not, or not any more, a valid one."""


class _Homeserver:
    def __init__(self, destination: Any, *, public_only: bool) -> None:
        self._to, self._public_only = destination, public_only
        self._deadline = time.monotonic() + faults.SECONDS
        port = f":{destination.port}" if destination.port else ""
        self._url = f"{'https' if destination.secure else 'http'}://{destination.host}{port}"
        if destination.secure and destination.discovery:
            self._url = self._discovered() or self._url

    def sign_in(self) -> str:
        body = {
            "type": "m.login.password",
            "identifier": {"type": "m.id.user", "user": self._to.user},
            "password": self._to.password,
            "initial_device_display_name": "Wunderland",
        }
        return self._call("POST", "login", "", body, "access_token", "Check the user and the password.")

    def post(self, token: str, key: str, text: str) -> None:
        """The server drops a repeat of `key`."""
        [room] = self._to.rooms
        room = room if room.startswith(("!", "#")) else f"#{room}"
        if not _WHOLE_ROOM.fullmatch(room):
            room += ":" + self._call("GET", "account/whoami", token, None, "user_id").partition(":")[2]
        room = self._call("POST", f"join/{quote(room, safe='')}", token, {}, "room_id", _NO_ROOM)
        path = f"rooms/{quote(room, safe='')}/send/m.room.message/{key}"
        self._call(
            "PUT", path, token, {"msgtype": f"m.{self._to.msgtype}", "body": text}, "event_id", _NO_ROOM
        )

    def _discovered(self) -> str:
        """The answer decides who is sent the password, so every step to it must have TLS."""
        url = f"{self._url}/.well-known/matrix/client"
        for _ in range(http.MAX_REDIRECTS + 1):
            reply = self._fetch(url)
            if 300 <= reply.status < 400:
                with suppress(ValueError):
                    url = urljoin(url, reply.headers.get("location", ""))
            elif reply.status != 404 and (fault := faults.of_reply(reply, "Try ?discovery=no.")):
                raise fault
            elif not (url := _text_in(reply, "m.homeserver", "base_url")) or url.startswith("https://"):
                return url.rstrip("/")
            if not url.startswith("https://"):
                break
        raise Undelivered(
            f"{self._to.host} does not lead to an https homeserver. Name that server, with ?discovery=no."
        )

    def _call(self, method: str, path: str, token: str, body: object, wanted: str, advice: str = "") -> str:
        headers = {"authorization": f"Bearer {token}"} if token else {}
        reply = self._fetch(
            f"{self._url}/_matrix/client/v3/{path}", method=method, headers=headers, json=body
        )
        if fault := faults.of_reply(reply, advice if reply.status in (400, 403, 404) else ""):
            raise _SignedOut(str(fault)) if reply.status == 401 else fault
        if not (found := _text_in(reply, wanted)):
            raise Undelivered(f"{self._to.host} did not answer as a Matrix homeserver does.")
        return found

    def _fetch(self, url: str, **options: Any) -> http.Reply:
        left = max(0, math.ceil(self._deadline - time.monotonic()))
        try:
            return http.fetch(
                url, timeout=left, public_only=self._public_only, follow_redirects=False, **options
            )
        except http.FetchError as error:
            raise faults.of_error(error, url) from None


def _text_in(reply: http.Reply, *path: str) -> str:
    """Empty unless the reply's JSON has printable text there."""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        found = json.loads(reply.body)
        for name in path:
            found = found[name]
        return found if isinstance(found, str) and found.isprintable() else ""
    return ""
