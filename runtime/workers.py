"""Embedded mode: the Celery tasks run on a few threads of the web process, with no broker."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from django.db import DatabaseError, connection

from . import crew, jobs, leases
from .tasks import work

logger = logging.getLogger(__name__)

TICK_SECONDS = 1.0
GRACE_SECONDS = 5

_stopping = threading.Event()
_threads: list[tuple[threading.Thread, threading.Event]] = []


def start(tick: Callable[[], object]) -> None:
    """The crew for the models' queue, a thread for each other queue, and one for the scheduler."""
    leases.keep()
    alarms = {queue: threading.Event() for queue in jobs.QUEUES if queue != "model"}
    jobs.wakers.append(lambda queue: alarms[queue].set() if queue in alarms else crew.model.wake())
    for queue, alarm in alarms.items():
        _repeat(queue, partial(work.apply, args=[queue], throw=True), alarm, None)
    _repeat("scheduler", tick, threading.Event(), TICK_SECONDS)


def stop() -> None:
    """Let the jobs under way finish if they can do so soon, and hand the others back."""
    _stopping.set()
    deadline = time.monotonic() + GRACE_SECONDS
    crew.model.stop(GRACE_SECONDS)
    for thread, alarm in _threads:
        alarm.set()
        thread.join(max(0, deadline - time.monotonic()))
    with suppress(DatabaseError):  # then their leases lapse
        leases.hand_back()


def _repeat(name: str, task: Callable[[], object], alarm: threading.Event, interval: float | None) -> None:
    def loop() -> None:
        while not _stopping.is_set():
            try:
                task()
            except Exception:
                logger.exception("The %s thread met an error and carries on", name)
                connection.close()
            alarm.wait(interval)
            alarm.clear()

    _threads.append((thread := threading.Thread(target=loop, name=name, daemon=True), alarm))
    thread.start()
