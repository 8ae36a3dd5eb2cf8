"""One reader of the event table for the whole process, which renders each event once for all sockets."""

import asyncio
import logging
from contextlib import suppress
from typing import Protocol

from channels.db import database_sync_to_async
from django.db import DatabaseError

from runtime.models import Event

from . import events, wakeup
from .events import Message

logger = logging.getLogger(__name__)

POLL_SECONDS = 1.0
BATCH = 200
SOCKETS_AT_ONCE = 50


class Listener(Protocol):
    async def hear(self, message: Message) -> None: ...

    async def dismiss(self) -> None: ...


def _render_after(after: int) -> list[Message]:
    messages = []
    for event in Event.objects.filter(id__gt=after).order_by("id")[:BATCH]:
        try:
            messages.append(events.render(event))
        except DatabaseError:
            raise
        except Exception:
            logger.exception("Event %s could not be rendered", event)
            messages.append(events.render(Event(id=event.pk, kind="nothing")))
    return messages


messages_after = database_sync_to_async(_render_after)


class Hub:
    def __init__(self) -> None:
        self._listeners: set[Listener] = set()
        self._tasks: list[asyncio.Task[None]] = []

    def __len__(self) -> int:
        return len(self._listeners)

    async def dismiss(self) -> None:
        for listener in list(self._listeners):
            await listener.dismiss()

    def join(self, listener: Listener, latest: int) -> None:
        """The listener will hear of every event after `latest`, and perhaps a few before."""
        self._listeners.add(listener)
        if not self._tasks:
            alarm = asyncio.Event()
            self._tasks = [
                asyncio.create_task(wakeup.listen(alarm.set)),
                asyncio.create_task(self._follow(latest, alarm)),
            ]

    def leave(self, listener: Listener) -> None:
        self._listeners.discard(listener)
        while self._tasks and not self._listeners:
            self._tasks.pop().cancel()

    async def _follow(self, last: int, alarm: asyncio.Event) -> None:
        while True:
            alarm.clear()
            try:
                messages = await messages_after(last)
            except DatabaseError as error:
                logger.warning("Live events are waiting for the database: %s", error)
                messages = []
            if messages:
                last = messages[-1].id
                await self._tell(messages)
            if len(messages) < BATCH and not alarm.is_set():
                wakeup.caught_up.set()
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await alarm.wait()

    async def _tell(self, messages: list[Message]) -> None:
        """Socket by socket, so that each one's messages leave in one write."""
        for number, listener in enumerate(list(self._listeners), 1):
            with suppress(Exception):  # a socket that has just closed must not stop the others
                for message in messages:
                    await listener.hear(message)
            if number % SOCKETS_AT_ONCE == 0:
                await asyncio.sleep(0)  # for those writes to leave, and requests to be served


hub = Hub()
