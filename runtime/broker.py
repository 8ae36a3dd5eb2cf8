"""Cluster mode: a message through Redis wakes a worker. One that is lost is sent again by the next tick."""

import logging
import time

from kombu.exceptions import OperationalError

from .tasks import work

logger = logging.getLogger(__name__)

REST_SECONDS = 5
"""After a failure, so that a broker that is down does not slow every write."""

_resting_until = 0.0


def wake(queue: str) -> None:
    global _resting_until
    if time.monotonic() < _resting_until:
        return
    try:
        work.apply_async([queue], queue=queue, retry=False)
    except OperationalError as error:
        _resting_until = time.monotonic() + REST_SECONDS
        logger.warning("No worker could be woken, so the work waits: %s", error)
