"""One writer at a time, on either database.

Every action checks its rules and then writes. SQLite already lets only one such transaction run; an
advisory lock gives PostgreSQL the same guarantee, so no rule needs locks of its own, nothing can deadlock,
and ids become visible in order. Slow calls are made outside.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from filelock import FileLock

WORLD_LOCK = 0x57554E44
_MIGRATION_LOCK = WORLD_LOCK + 1
_KEEPALIVES = "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
_thread = threading.local()


@receiver(connection_created)
def _be_dropped_when_silent(connection: Any, **_: object) -> None:
    """A machine that vanishes while it holds the lock must not hold it for good.

    Not by the start-up parameter `options`, which PgBouncer refuses. Keepalives in the operator's own win.
    """
    own = connection.settings_dict["OPTIONS"].get("options", "")
    if connection.vendor == "postgresql" and "tcp_keepalives" not in own:
        connection.connection.execute(_KEEPALIVES)


@contextmanager
def write(*, savepoint: bool = True) -> Iterator[None]:
    """An all-or-nothing change to the world. Use as `@write()` or `with write():`.

    One that never refuses needs no `savepoint` inside another: if it fails, so does the one around it.
    """
    with transaction.atomic(savepoint=savepoint):
        if is_writing():
            yield
            return
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [WORLD_LOCK])
        _thread.holds_lock = True
        try:
            yield
        finally:
            _thread.holds_lock = False


def is_writing() -> bool:
    """Whether this thread is inside `write()`, and so keeps every other writer waiting."""
    return getattr(_thread, "holds_lock", False)


@contextmanager
def migrating() -> Iterator[None]:
    """One at a time, also when several machines start at once."""
    if connection.vendor != "postgresql":
        with FileLock(settings.WUNDERLAND_HOME / "init.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the world as it was at one moment, and no writer has to wait."""
    if connection.in_atomic_block:
        yield
        return
    # Not `atomic`, which on SQLite takes the write lock.
    level = "ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else "DEFERRED"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {level}")
        try:
            yield
        finally:
            cursor.execute("COMMIT")
