"""`/live?after=<event id>`: a socket that only sends, starting with whatever the page has missed."""

import json
from collections import Counter
from typing import Any
from urllib.parse import parse_qs

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http.request import split_domain_port, validate_host

from runtime.live import events
from runtime.live.events import Message
from runtime.live.hub import BATCH, hub, messages_after
from runtime.models import Event
from runtime.web import limits

MOST_IGNORED = 10
"""A client that talks counts as alive, so one that talks and never reads would be sent to for ever."""
TOO_MANY, RESTARTING, ONLY_SENDS = 4429, 4012, 4400

_open = Counter[str]()


async def no_such_socket(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "websocket.close"})


def _can_catch_up(after: int) -> bool:
    """False when events since `after` have been pruned, or are too many to be worth replaying."""
    known = Event.objects.filter(id=after).exists() if after else events.latest_id() < BATCH
    return known and Event.objects.filter(id__gt=after)[:BATCH].count() < BATCH


class LiveSocket(AsyncWebsocketConsumer):
    channel_layer_alias = ""  # the hub subscribes once for every socket of the process
    client: str | None = None
    ignored = 0

    async def connect(self) -> None:
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        if not _from_this_site(headers):
            await self.close()
            return
        peer = (self.scope.get("client") or [""])[0]
        client = limits.client_of(limits.client_address(peer, headers.get(b"x-forwarded-for", "")))
        if 0 < (most := settings.WUNDERLAND_SOCKETS_PER_CLIENT) <= _open[client]:
            await self.accept()  # a browser is not told why a handshake failed
            await self.send(
                json.dumps({"kind": "refused", "message": f"An address may have {most:,} open sockets."})
            )
            await self.close(TOO_MANY)
            return
        self.client = client
        _open[client] += 1
        self.user_id = self.scope["user"].pk
        self.held: list[Message] | None = []
        await self.accept()
        self.last = await database_sync_to_async(events.latest_id)()
        hub.join(self, self.last)
        asked = parse_qs(self.scope["query_string"].decode("latin-1")).get("after", [""])[0]
        if asked.isdecimal() and len(asked) < 18 and int(asked) != self.last:
            if await database_sync_to_async(_can_catch_up)(int(asked)):
                self.last = int(asked)
            else:
                await self.send(json.dumps({"kind": "stale", "event": self.last}))
        for message in await messages_after(self.last):
            await self._deliver(message)
        while self.held:
            await self._deliver(self.held.pop(0))
        self.held = None

    async def __call__(self, *args: Any) -> None:
        """Not `disconnect`, which is skipped if connecting fails, as while the database is down."""
        try:
            await super().__call__(*args)
        finally:
            hub.leave(self)
            if self.client is not None:
                _open[self.client] -= 1
                if not _open[self.client]:
                    del _open[self.client]

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        self.ignored += 1
        if self.ignored > MOST_IGNORED:
            hub.leave(self)
            await self.close(ONLY_SENDS)

    async def dismiss(self) -> None:
        hub.leave(self)
        await self.close(RESTARTING)

    async def hear(self, message: Message) -> None:
        if self.held is None:
            await self._deliver(message)
        else:
            self.held.append(message)

    async def _deliver(self, message: Message) -> None:
        if message.id > self.last:
            self.last = message.id
            if message.user_id in (None, self.user_id):
                await self.send(message.text)


def _from_this_site(headers: dict[bytes, str]) -> bool:
    """Browsers send cookies to a socket from any site, but they also say which. Programs say nothing."""
    host, origin = headers.get(b"host", ""), headers.get(b"origin")
    if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
        return False
    return origin is None or origin == settings.WUNDERLAND_URL or origin.partition("://")[2] == host
