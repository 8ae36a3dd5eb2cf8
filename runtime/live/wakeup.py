"""The channel layer's part: telling each web process that the event table has grown.

A wake-up that is lost, as while Redis restarts, costs a second: the hub also polls.
"""

import asyncio
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress

from channels.layers import get_channel_layer
from django.conf import settings

from runtime import background

logger = logging.getLogger(__name__)

_GROUP = "events"
_RENEW_SECONDS = 3600  # membership of a group expires after a day
_RETRY_SECONDS = 2
_listening: list[asyncio.AbstractEventLoop] = []
_unsent = threading.Event()
os.register_at_fork(after_in_child=_unsent.clear)  # a forked worker lacks the thread that would clear it
_GIVE_WAY_SECONDS = 0.2
caught_up = threading.Event()
"""Set while this process's sockets have been sent every event."""


def send() -> None:
    """Never waits. Without Redis, a process with no sockets sends nothing."""
    caught_up.clear()
    # Through async_to_sync, the in-memory layer would not wake the server's loop until its next timer.
    if not settings.REDIS_URL:
        for loop in _listening:
            asyncio.run_coroutine_threadsafe(_send(), loop)
    elif not _unsent.is_set():  # one serves all the events of a transaction
        _unsent.set()
        asyncio.run_coroutine_threadsafe(_send(), background.loop())


def give_way() -> None:
    """Between jobs. A worker thread and the sockets share one interpreter, and a page is the more urgent."""
    if _listening:
        caught_up.wait(_GIVE_WAY_SECONDS)


async def _send() -> None:
    _unsent.clear()
    await asyncio.wait_for(get_channel_layer().group_send(_GROUP, {"type": "wake"}), _RETRY_SECONDS)


async def listen(on_wake: Callable[[], None]) -> None:
    _listening.append(loop := asyncio.get_running_loop())
    try:
        while True:
            try:
                await _listen_for_a_while(on_wake)
            except Exception as error:
                logger.warning("Live events are polled until the channel layer answers: %s", error)
                await asyncio.sleep(_RETRY_SECONDS)
    finally:
        _listening.remove(loop)


async def _listen_for_a_while(on_wake: Callable[[], None]) -> None:
    layer = get_channel_layer()
    channel = await layer.new_channel()
    try:
        await layer.group_add(_GROUP, channel)
        with suppress(TimeoutError):
            async with asyncio.timeout(_RENEW_SECONDS):
                while True:
                    await layer.receive(channel)
                    on_wake()
    finally:
        with suppress(Exception):
            await layer.group_discard(_GROUP, channel)
