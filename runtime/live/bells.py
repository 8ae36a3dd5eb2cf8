"""Requests that wait for something to happen, without holding a thread. See `runtime.web.handler`."""

import asyncio
import json
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from channels.db import database_sync_to_async

from runtime.models import Event

from .events import Message, emit
from .hub import hub

KIND = "bell"
MOST_WAITING = 4
"""For one bell. Any more are answered after a second."""


class Wait(NamedTuple):
    """As a response's `wait`: hold it back, and ask the view again if the bell rings within the time."""

    seconds: float
    bell: str = ""
    after: int = 0
    """The last event before the view read anything."""
    body: bytes = b""
    """The request's, which Django lets go of once it is read."""


def ring(bell: str, *, user_id: int) -> None:
    """That user's pages hear it too."""
    emit(KIND, user_id=user_id, bell=bell)


@database_sync_to_async
def _has_rung(wait: Wait) -> bool:
    return {"bell": wait.bell} in Event.objects.filter(id__gt=wait.after, kind=KIND).values_list(
        "data", flat=True
    )


class _Waiting:
    """One listener for all who wait."""

    def __init__(self) -> None:
        self._waiters: defaultdict[str, set[asyncio.Future[bool]]] = defaultdict(set)

    async def rings(self, wait: Wait, seconds: float) -> bool:
        if not wait.bell or len(self._waiters[wait.bell]) >= MOST_WAITING:
            await asyncio.sleep(min(1.0, seconds))
            return False
        self._waiters[wait.bell].add(rung := asyncio.get_running_loop().create_future())
        hub.join(self, wait.after)
        try:
            with suppress(TimeoutError):
                return bool(await _has_rung(wait)) or await asyncio.wait_for(rung, seconds)
            return False
        finally:
            self._waiters[wait.bell].discard(rung)
            if not self._waiters[wait.bell]:
                del self._waiters[wait.bell]
            if not self._waiters:
                hub.leave(self)

    async def hear(self, message: Message) -> None:
        if message.user_id is not None and (bell := json.loads(message.text).get("bell")) in self._waiters:
            self._answer(bell, rung=True)

    async def dismiss(self) -> None:
        for bell in self._waiters:
            self._answer(bell, rung=False)

    def _answer(self, bell: str, *, rung: bool) -> None:
        for waiter in self._waiters[bell]:
            if not waiter.done():
                waiter.set_result(rung)


waiting = _Waiting()
