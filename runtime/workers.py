"""Embedded mode: the Celery tasks run on a few threads of the web process, with no broker."""

import logging
import threading
from collections.abc import Callable
from functools import partial

from django.db import connection

from . import jobs
from .tasks import work

logger = logging.getLogger(__name__)

TICK_SECONDS = 1.0


def start(tick: Callable[[], object]) -> None:
    """One thread for each queue and one for the scheduler. They end with the process; leases cover that."""
    alarms = {queue: threading.Event() for queue in jobs.QUEUES}
    jobs.wakers.append(lambda queue: alarms[queue].set())
    for queue, alarm in alarms.items():
        _repeat(queue, partial(work.apply, args=[queue], throw=True), alarm, None)
    _repeat("scheduler", tick, threading.Event(), TICK_SECONDS)


def _repeat(name: str, task: Callable[[], object], alarm: threading.Event, interval: float | None) -> None:
    def loop() -> None:
        while True:
            alarm.clear()
            try:
                task()
            except Exception:
                logger.exception("The %s thread met an error and carries on", name)
                connection.close()
            alarm.wait(interval)

    threading.Thread(target=loop, name=name, daemon=True).start()
