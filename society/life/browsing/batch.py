"""Who browses when, and the job that runs them in batches, on any number of workers at once."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet

from citizens import queries
from citizens.actions.life import require_able
from citizens.models import Citizen
from runtime import bulk, clock, jobs
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from society.life import repair
from society.models import Session

from .pending import FIRST_SESSIONS_SECONDS, PendingSessions
from .shelves import Shelves

BATCH_SIZE = 1000


def due() -> QuerySet[Citizen]:
    return queries.native().filter(next_session_at__lte=clock.now())


@jobs.slow("society.browse", queue="default", lease_seconds=120, at_once=1)
def browse_due(*, until: str = "", after: str = "", after_id: int = 0) -> jobs.Commit:
    """One batch of a round, which is everyone who was due at `until`, in the order of their times and ids.

    It queues the rest of the round before it begins, for any other worker to take. It stores its sessions
    itself: run twice, it finds that they are no longer due.
    """
    network, end = Network.current(), datetime.fromisoformat(until) if until else clock.now()
    if not network.paused and (batch := _next_batch(end, after, after_id)):
        if len(batch) > BATCH_SIZE:
            last_id, last_time = batch[BATCH_SIZE - 1]
            browse_due.enqueue(until=end.isoformat(), after=last_time, after_id=last_id)
        run_sessions([pk for pk, _ in batch[:BATCH_SIZE]], network)
    return lambda: None


def _next_batch(until: datetime, after: str, after_id: int) -> list[tuple[int, str]]:
    """With one to spare, if there is another batch. Times are in the database's own words."""
    rest = "AND next_session_at >= %s AND (next_session_at > %s OR id > %s)" if after else ""
    return bulk.select(
        f"""SELECT id, CAST(next_session_at AS TEXT) AS due FROM citizens_citizen
        WHERE state = 'active' AND NOT outside AND next_session_at <= %s {rest}
        ORDER BY next_session_at, id LIMIT %s""",
        bulk.moment(until),
        *((after, after, after_id) if after else ()),
        BATCH_SIZE + 1,
    )


def run_session(citizen: Citizen) -> Session:
    """Have one citizen browse now, due or not."""
    queries.require_native(citizen)
    while True:
        network = Network.current()
        network.require_running()
        if note := repair.note_on(citizen):
            raise Refusal("citizen_paused", f"{citizen.name} is set aside. {note}", status=409)
        require_able(citizen, "read_feed")
        if run_sessions([citizen.pk], network):
            citizen.refresh_from_db()
            return citizen.sessions.latest("id")


def run_sessions(ids: list[int], network: Network) -> int:
    """Returns how many were kept. If a damaged reader or author is in the way, they go on without it."""
    while True:
        shelves = Shelves()
        try:
            with _not_collecting():
                return PendingSessions(ids, network, shelves).store()
        except (InterfaceError, OperationalError):
            raise
        except Exception:
            if not repair.set_aside_the_damaged({*ids, *shelves.authors()}, shelves.post_ids()):
                raise


@contextmanager
def _not_collecting() -> Iterator[None]:
    """A batch holds many small objects and few cycles. Looking for those took a sixth of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@write()
def spread_sessions(citizens: QuerySet[Citizen], seconds: float) -> None:
    """Space their next sessions evenly over the coming seconds."""
    ids = list(citizens.order_by("next_session_at", "id").values_list("pk", flat=True))
    times = bulk.moments(clock.after(seconds=seconds * (n + 1) / len(ids)) for n in range(len(ids)))
    bulk.update(Citizen, ("next_session_at",), list(zip(times, ids, strict=True)))


def wake_gently(network: Network) -> None:
    """After a stop or a pause everyone is overdue; they come back over a minute instead of all at once."""
    spread_sessions(due(), min(FIRST_SESSIONS_SECONDS, network.pace_seconds))
