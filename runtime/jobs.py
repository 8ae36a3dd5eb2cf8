"""The database owns the work; a broker only wakes a worker.

A job is a row written in the transaction that caused it. A worker claims it with a conditional UPDATE that
sets a lease and an attempt number, makes any slow call outside a transaction, then commits the result and
"done" together if the attempt is still its own. So work survives `kill -9`, and takes effect once.
"""

import json
import logging
import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar, cast

from django.db import OperationalError, transaction
from django.db.models import F, Q, QuerySet

from . import clock, leases
from .models import Job
from .transactions import write

logger = logging.getLogger(__name__)

QUEUES = ("default", "model", "network")
MAX_ATTEMPTS = 6

Commit = Callable[[], object]
P = ParamSpec("P")
R = TypeVar("R")


class Call(NamedTuple):
    """A job's name and arguments. Both are stored, so neither may change once it is released."""

    name: str
    arguments: dict[str, Any]

    @property
    def key(self) -> str:
        return f"{self.name} {json.dumps(self.arguments, sort_keys=True)}"[:200]


@dataclass(frozen=True)
class Handle(Generic[P, R]):
    """What `quick` and `slow` make of a function. Its arguments are keywords that JSON can hold."""

    name: str
    function: Callable[P, R]
    queue: str = "default"
    lease_seconds: int = 30
    is_slow: bool = False
    at_once: int | None = None
    """How many one process runs side by side. Equal jobs never do."""
    errors: int = MAX_ATTEMPTS
    """The attempt on which an error, other than the database's being away, fails it for good."""

    def __post_init__(self) -> None:
        handlers[self.name] = self

    def __call__(self, *args: P.args, **arguments: P.kwargs) -> R:
        return self.function(*args, **arguments)

    def prepare(self, *args: P.args, **arguments: P.kwargs) -> Commit:
        work: Any = partial(self.function, *args, **arguments)
        return cast(Commit, work() if self.is_slow else work)

    def call(self, *_: P.args, **arguments: P.kwargs) -> Call:
        return Call(self.name, arguments)

    def enqueue(self, *_: P.args, **arguments: P.kwargs) -> None:
        enqueue(Call(self.name, arguments))

    def enqueue_at(self, at: datetime, /, *_: P.args, **arguments: P.kwargs) -> None:
        enqueue(Call(self.name, arguments), at)

    def later(self, seconds: float, /, *_: P.args, **arguments: P.kwargs) -> Commit:
        """What a slow job returns when it should be run again after a wait."""
        return lambda: enqueue(Call(self.name, arguments), clock.after(seconds=seconds))

    def unfinished(self) -> QuerySet[Job]:
        return unfinished().filter(name=self.name)


handlers: dict[str, Handle[..., Any]] = {}
wakers: list[Callable[[str], object]] = []
"""Each is called with a queue's name once there is work on it."""
_running: list[Job] = []


def quick(name: str) -> Callable[[Callable[P, R]], Handle[P, R]]:
    """For a function that runs wholly inside the job's transaction."""
    return lambda function: Handle(name, function)


def slow(
    name: str, *, queue: str, lease_seconds: int, at_once: int | None = 4, errors: int = MAX_ATTEMPTS
) -> Callable[[Callable[P, Commit]], Handle[P, Commit]]:
    """For a function that makes a slow call and returns the function that stores its result."""
    return lambda function: Handle(
        name, function, queue, lease_seconds, is_slow=True, at_once=at_once, errors=errors
    )


@write(savepoint=False)
def enqueue(call: Call, at: datetime | None = None) -> None:
    """If an equal job is waiting, it runs at the earlier of the two times instead."""
    key, queue, due_at = call.key, handlers[call.name].queue, at or clock.now()
    waiting = Job.objects.filter(key=key, state=Job.State.QUEUED).first()
    if waiting is None:
        Job.objects.create(**call._asdict(), key=key, queue=queue, due_at=due_at)
    elif due_at < waiting.due_at and not waiting.attempt:
        Job.objects.filter(pk=waiting.pk).update(due_at=due_at)
    if at is None:
        transaction.on_commit(partial(wake, queue), robust=True)


def unfinished() -> QuerySet[Job]:
    return Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


def due() -> QuerySet[Job]:
    """Jobs whose time has come, and jobs whose worker has let its lease lapse."""
    return unfinished().filter(due_at__lte=clock.now())


def wake(queue: str) -> None:
    for waker in wakers:
        waker(queue)


def run_next(queue: str | None = None) -> bool:
    """Run one due job, of any queue if none is named. False when there was none."""
    if job := next_due(queue):
        run(job)
    return job is not None


def next_due(queue: str | None = None, *, name: str = "") -> Job | None:
    candidates = due().filter(queue=queue) if queue else due()
    candidates = candidates.filter(name=name) if name else candidates
    if beside := [job for job in list(_running) if queue in (None, job.queue)]:
        counts = Counter(job.name for job in beside)
        full = [name for name, count in counts.items() if count >= (handlers[name].at_once or math.inf)]
        equal = Q(key__in=[job.key for job in beside]) & ~Q(pk__in=[job.pk for job in beside])
        candidates = candidates.exclude(Q(name__in=full) | equal)
    return candidates.order_by("due_at", "id").first()


def run(job: Job) -> None:
    """Unless another worker claims it first."""
    handler = handlers.get(job.name)
    unclaimed = due().filter(pk=job.pk, attempt=job.attempt)
    if handler is None or job.attempt >= MAX_ATTEMPTS:
        unclaimed.update(state=Job.State.FAILED, error=job.error or "No worker could finish it.")
    elif unclaimed.update(
        state=Job.State.RUNNING, attempt=F("attempt") + 1, due_at=leases.first_end(handler.lease_seconds)
    ):
        _running.append(job)
        try:
            _attempt(job, handler, job.attempt + 1)
        finally:
            _running.remove(job)


def _attempt(job: Job, handler: Handle[..., Any], attempt: int) -> None:
    mine, started = leases.running(job.pk, attempt), time.perf_counter()
    fields = {"job": job.name, "job_id": job.pk, "attempt": attempt}
    try:
        with leases.holding(job.pk, attempt, handler.lease_seconds):
            commit = handler.prepare(**job.arguments)
            with write():
                if mine.update(state=Job.State.DONE, due_at=clock.now(), error=""):
                    commit()
        fields["ms"] = round((time.perf_counter() - started) * 1000, 1)
        logger.info("Job %(job)s took %(ms)s ms", fields, extra={"fields": fields})
    except Exception as error:
        logger.exception(
            "Job %(job)s (%(job_id)d) failed on attempt %(attempt)d", fields, extra={"fields": fields}
        )
        most = MAX_ATTEMPTS if isinstance(error, OperationalError) else handler.errors
        mine.update(
            state=Job.State.QUEUED if attempt < most else Job.State.FAILED,
            due_at=clock.after(seconds=2 * 3**attempt),
            error=_in_words(error),
        )


def record_failure(call: Call, error: Exception) -> None:
    """For work that failed before it could be queued. Staff see it among the failed jobs."""
    failed = {"state": Job.State.FAILED, "due_at": clock.now(), "error": _in_words(error)}
    Job.objects.create(**call._asdict(), key=call.key, queue=handlers[call.name].queue, **failed)


def _in_words(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"[:1000]


def release_leases() -> None:
    """For a process that knows it is the only worker: what is marked running was interrupted."""
    Job.objects.filter(state=Job.State.RUNNING).update(state=Job.State.QUEUED, due_at=clock.now())


@write()
def retry(job: Job) -> None:
    """Give a failed job a new set of attempts."""
    failed = Job.objects.filter(pk=job.pk, state=Job.State.FAILED)
    failed.update(state=Job.State.QUEUED, attempt=0, due_at=clock.now())
