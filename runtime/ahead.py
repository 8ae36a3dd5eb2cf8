"""On PostgreSQL, writing rows that others seldom want before taking the write lock.

They are committed only under the lock, so there is still one writer at a time for all to see. Whoever writes
ahead never makes the lock's holder wait for long, and never queues behind it: so nothing deadlocks.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import IntegrityError, OperationalError, connection, transaction

from . import bulk
from .transactions import WORLD_LOCK, is_writing, write

PATIENCE_SECONDS = 10
POLL_SECONDS = 0.01
_ROW_WAIT = "50ms"
_ROW_IS_LOCKED = "55P03"
_TRY = """SELECT pg_try_advisory_xact_lock(%s), EXISTS (
    SELECT FROM pg_locks WHERE NOT granted AND locktype = 'transactionid'
    AND transactionid = pg_current_xact_id_if_assigned()::xid)"""


class _Overtaken(Exception):
    pass


def write_ahead(
    first: Callable[[], object], still_holds: Callable[[], bool], then: Callable[[], object]
) -> None:
    """Do `first` and `then` as one `write()`.

    If it can, `first` runs before the lock is taken. It must lock the rows that it reads in order to change,
    and must not call `write()`. Unless what else it relied on `still_holds` under the lock, it is undone and
    run again there.
    """
    if connection.vendor == "postgresql" and not is_writing():
        try:
            with transaction.atomic():
                with _giving_way():
                    first()
                _take_lock()
                with write():
                    if not still_holds():
                        raise _Overtaken
                    then()
            return
        except _Overtaken:
            pass
    with write():
        first()
        then()


@contextmanager
def _giving_way() -> Iterator[None]:
    """Foreign keys are checked meanwhile, and not at the commit, which is under the lock."""
    with connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL lock_timeout = '{_ROW_WAIT}'; SET CONSTRAINTS ALL IMMEDIATE")
        try:
            yield
        except IntegrityError as error:
            raise _Overtaken from error
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) == _ROW_IS_LOCKED:
                raise _Overtaken from error
            raise
        cursor.execute("SET LOCAL lock_timeout = DEFAULT; SET CONSTRAINTS ALL DEFERRED")


def _take_lock() -> None:
    end = time.monotonic() + PATIENCE_SECONDS
    while True:
        [(taken, in_the_way)] = bulk.select(_TRY, WORLD_LOCK)
        if taken:
            return
        if in_the_way or time.monotonic() > end:
            raise _Overtaken
        time.sleep(POLL_SECONDS)
