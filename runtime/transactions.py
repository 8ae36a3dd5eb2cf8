"""One writer at a time, on either database.

Every action checks its rules and then writes. SQLite already lets only one such transaction run; an
advisory lock gives PostgreSQL the same guarantee, so no rule needs locks of its own, nothing can deadlock,
and ids become visible in order. Slow calls are made outside.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

_WORLD_LOCK = 0x57554E44


@contextmanager
def write() -> Iterator[None]:
    """An all-or-nothing change to the world. Use as `@write()` or `with write():`."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_WORLD_LOCK])
        yield
