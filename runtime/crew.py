"""The threads that run a process's model jobs, in `up` and in a Celery worker alike.

There is one for each job that is waiting for a model, and one that looks for more. See `runtime.turns`.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import close_old_connections, connection

from . import jobs, turns
from .live import wakeup

logger = logging.getLogger(__name__)

IDLE_SECONDS = 30
"""After which a thread ends, and gives back its connection to the database."""


class Crew:
    def __init__(self, queue: str) -> None:
        self._queue = queue
        self._turn = threading.Lock()
        self._changed = threading.Condition()
        self._threads = self._idle = 0
        self._called = self._looking = self._stopping = False

    def wake(self) -> None:
        """Never waits."""
        with self._changed:
            if self._looking or self._stopping:
                return
            if self._idle:
                self._changed.notify()
            else:
                threading.Thread(target=self._serve, name=self._queue, daemon=True).start()
                self._threads, self._idle = self._threads + 1, 1
            self._called = self._looking = True

    def stop(self, seconds: float | None = None) -> None:
        """Take no more jobs, and wait for those under way."""
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._threads, seconds)

    def _serve(self) -> None:
        with turns.taking(self._aside):
            while self._is_called():
                try:
                    self._run_what_is_due()
                except Exception:
                    logger.exception("A %s thread met an error and carries on", self._queue)
                    connection.close()
                with self._changed:
                    self._idle += 1
        connection.close()
        with self._changed:
            self._threads -= 1
            self._changed.notify_all()

    def _is_called(self) -> bool:
        with self._changed:
            called = self._changed.wait_for(lambda: self._called or self._stopping, IDLE_SECONDS)
            self._called, self._idle = False, self._idle - 1
            return called and not self._stopping

    def _run_what_is_due(self) -> None:
        wakeup.give_way()
        with self._turn:
            self._looking = False
            close_old_connections()
            worked = jobs.run_next(self._queue)
        while worked:
            wakeup.give_way()
            with self._turn:
                worked = not self._stopping and jobs.run_next(self._queue)

    @contextmanager
    def _aside(self, uses_database: bool) -> Iterator[None]:
        self.wake()
        self._turn.release()
        try:
            yield
        finally:
            self._turn.acquire()


model = Crew("model")
