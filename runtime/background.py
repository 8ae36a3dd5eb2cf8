"""An event loop on a thread of its own, for synchronous code that has a coroutine to run."""

import asyncio
import functools
import os
import threading


def loop() -> asyncio.AbstractEventLoop:
    return _loop(os.getpid())


@functools.cache
def _loop(pid: int) -> asyncio.AbstractEventLoop:
    """Cached by process, because a forked worker does not inherit the thread."""
    made = asyncio.new_event_loop()
    threading.Thread(target=made.run_forever, name="background", daemon=True).start()
    return made
