"""`/live?after=<event id>`: a socket that only sends, starting with whatever the page has missed."""

import json
from urllib.parse import parse_qs

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.http.request import split_domain_port, validate_host

from runtime.models import Event

from . import events
from .events import Message
from .hub import BATCH, hub, messages_after


def _can_catch_up(after: int) -> bool:
    """False when events since `after` have been pruned, or are too many to be worth replaying."""
    known = Event.objects.filter(id=after).exists() if after else events.latest_id() < BATCH
    return known and Event.objects.filter(id__gt=after)[:BATCH].count() < BATCH


class LiveSocket(AsyncWebsocketConsumer):
    channel_layer_alias = ""  # the hub subscribes once for every socket of the process

    async def connect(self) -> None:
        if not self._from_this_site():
            await self.close()
            return
        self.user_id = self.scope["user"].pk
        self.held: list[Message] | None = []
        await self.accept()
        self.last = await database_sync_to_async(events.latest_id)()
        hub.join(self.hear, self.last)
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

    async def disconnect(self, code: int) -> None:
        hub.leave(self.hear)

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

    def _from_this_site(self) -> bool:
        """Browsers send cookies to a socket from any site, but they also say which. Programs say nothing."""
        headers = {name: value.decode("latin-1") for name, value in self.scope["headers"]}
        host, origin = headers.get(b"host", ""), headers.get(b"origin")
        if not validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
            return False
        return origin is None or origin == settings.WUNDERLAND_URL or origin.partition("://")[2] == host
