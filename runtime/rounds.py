"""Running jobs from one thread, with their calls of models overlapping: for simulations and scripts.

Every due job runs until it ends or waits for a model. All use the caller's connection to the database, one
at a time. See `runtime.turns`.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, connections

from . import jobs, leases, turns
from .models import Job

INTERRUPTED_SECONDS = 5


class Rounds:
    def __init__(self, only: str = "") -> None:
        """`only` names the one job to run."""
        self._only = only
        self._connection = connections[DEFAULT_DB_ALIAS]
        self._waiting: dict[Future[None], threading.Event] = {}
        """For each job that waits, oldest first: its model's answer, and the sign to go on."""
        self._turn: Future[None] | None = None

    def __enter__(self) -> "Rounds":
        self._connection.inc_thread_sharing()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        """Jobs under way are left for later. But for Ctrl-C, their calls are seen through for the ledger."""
        if self._turn:
            wait([self._turn], INTERRUPTED_SECONDS)
        if self._waiting:
            leases.hand_back()
        if kind is not KeyboardInterrupt:
            self.finish()
        self._connection.dec_thread_sharing()

    def step(self) -> bool:
        """In an order that does not depend on who answers first. False when no job is due or under way."""
        return self.begin() or self._resume(next(iter(self._waiting), None))

    def begin(self) -> bool:
        """False when no job is due."""
        if (job := jobs.next_due(name=self._only)) is None:
            return False
        if job.queue == "model":
            self._turn = Future()
            threading.Thread(target=self._run, args=[job], name=job.queue, daemon=True).start()
            self._turn.result()
        else:
            jobs.run(job)
        return True

    def resume_any(self, seconds: float) -> bool:
        """A job whose model answers within this time."""
        answered, _ = wait([*self._waiting] or [Future()], seconds, FIRST_COMPLETED)
        return self._resume(next(iter(answered), None))

    def finish(self) -> None:
        while self._resume(next(iter(self._waiting), None)):
            pass

    def _resume(self, answer: Future[None] | None) -> bool:
        if answer is None:
            return False
        answer.result()
        self._turn = Future()
        self._waiting.pop(answer).set()
        self._turn.result()
        return True

    def _run(self, job: Job) -> None:
        connections[DEFAULT_DB_ALIAS] = self._connection
        try:
            with turns.taking(self._aside):
                jobs.run(job)
        except BaseException as error:
            self._end_turn(error)
        else:
            self._end_turn()

    def _end_turn(self, error: BaseException | None = None) -> None:
        assert self._turn
        if error:
            self._turn.set_exception(error)
        else:
            self._turn.set_result(None)

    @contextmanager
    def _aside(self, uses_database: bool) -> Iterator[None]:
        if uses_database:
            yield
            return
        answer: Future[None] = Future()
        self._waiting[answer] = go_on = threading.Event()
        self._end_turn()
        try:
            yield
        finally:
            answer.set_result(None)
            go_on.wait()
