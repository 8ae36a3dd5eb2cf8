"""Running jobs with their calls of models overlapping, in an order that does not depend on who answers first.

Every due job runs until it ends or waits for a model. Then the one that has waited longest goes on. All use
the caller's connection to the database, one at a time. See `runtime.turns`.
"""

import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connections

from . import jobs, leases, turns
from .models import Job


class Rounds:
    def __init__(self) -> None:
        self._connection = connections[DEFAULT_DB_ALIAS]
        self._waiting: deque[threading.Semaphore] = deque()
        self._turn: Future[None] = Future()

    def __enter__(self) -> "Rounds":
        self._connection.inc_thread_sharing()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        """Calls under way are seen through for the cost ledger, and their jobs are left for later."""
        if kind is None and self._waiting:
            leases.hand_back()
            while self.resume():
                pass
        self._connection.dec_thread_sharing()

    def step(self) -> bool:
        """False when no job is due or under way."""
        job = jobs.next_due()
        if job is None:
            return self.resume()
        if job.queue == "model":
            self._turn = Future()
            threading.Thread(target=self._run, args=[job], name=job.queue, daemon=True).start()
            self._turn.result()
        else:
            jobs.run(job)
        return True

    def resume(self) -> bool:
        if not self._waiting:
            return False
        self._turn = Future()
        self._waiting.popleft().release()
        self._turn.result()
        return True

    def _run(self, job: Job) -> None:
        connections[DEFAULT_DB_ALIAS] = self._connection
        try:
            with turns.taking(self._aside):
                jobs.run(job)
        except BaseException as error:
            self._turn.set_exception(error)
        else:
            self._turn.set_result(None)

    @contextmanager
    def _aside(self, uses_database: bool) -> Iterator[None]:
        if uses_database:
            yield
            return
        self._waiting.append(resumed := threading.Semaphore(0))
        self._turn.set_result(None)
        try:
            yield
        finally:
            resumed.acquire()
