"""Keeping the leases of slow jobs short, so that a dead worker's job is taken up in seconds.

A worker that keeps them renews each until the job's own time is up. One that does not, such as a script,
takes the whole time at once.
"""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import DatabaseError, connection
from django.db.models import F, QuerySet

from . import clock
from .models import Job

logger = logging.getLogger(__name__)

SHORT_SECONDS = 20
RENEW_SECONDS = 5

_held: dict[tuple[int, int], datetime] = {}
_keepers: set[int] = set()


def keep() -> None:
    if os.getpid() not in _keepers:
        _keepers.add(os.getpid())
        threading.Thread(target=_keep_renewing, name="leases", daemon=True).start()


def first_end(seconds: int) -> datetime:
    return clock.after(seconds=min(seconds, SHORT_SECONDS) if os.getpid() in _keepers else seconds)


def running(job_id: int, attempt: int) -> QuerySet[Job]:
    return Job.objects.filter(pk=job_id, state=Job.State.RUNNING, attempt=attempt)


@contextmanager
def holding(job_id: int, attempt: int, seconds: int) -> Iterator[None]:
    _held[job_id, attempt] = clock.after(seconds=seconds)
    try:
        yield
    finally:
        del _held[job_id, attempt]


def renew() -> None:
    for claim, limit in list(_held.items()):
        running(*claim).update(due_at=min(limit, clock.after(seconds=SHORT_SECONDS)))


def hand_back() -> None:
    """Just before the process ends: its unfinished jobs are due again, and have not lost an attempt."""
    for claim in list(_held):
        running(*claim).update(state=Job.State.QUEUED, attempt=F("attempt") - 1, due_at=clock.now())


def _keep_renewing() -> None:
    while True:
        time.sleep(RENEW_SECONDS)
        try:
            renew()
        except DatabaseError as error:
            logger.warning("Leases could not be renewed: %s", error)
        finally:
            connection.close()
