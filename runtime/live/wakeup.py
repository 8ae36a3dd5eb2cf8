"""The channel layer's part: telling each web process that the event table has grown."""

import asyncio
from collections.abc import Callable

from channels.layers import get_channel_layer

_GROUP = "events"
_RENEW_SECONDS = 3600  # membership of a group expires after a day
_listening: list[asyncio.AbstractEventLoop] = []


def send() -> None:
    """A process with no sockets, such as a command, sends nothing: the server finds its events by polling."""
    for loop in _listening:
        # Through async_to_sync, the in-memory layer would not wake the server's loop until its next timer.
        asyncio.run_coroutine_threadsafe(get_channel_layer().group_send(_GROUP, {"type": "wake"}), loop)


async def listen(on_wake: Callable[[], None]) -> None:
    layer, loop = get_channel_layer(), asyncio.get_running_loop()
    channel = await layer.new_channel()

    async def renew() -> None:
        while True:
            await layer.group_add(_GROUP, channel)
            await asyncio.sleep(_RENEW_SECONDS)

    renewing = asyncio.create_task(renew())
    _listening.append(loop)
    try:
        while True:
            await layer.receive(channel)
            on_wake()
    finally:
        _listening.remove(loop)
        renewing.cancel()
