"""Working on another database than the configured one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.utils import ConnectionHandler


@contextmanager
def elsewhere(path: Path) -> Iterator[None]:
    """Meanwhile, this thread's queries go to an SQLite file."""
    wanted = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": settings.SQLITE_OPTIONS}
    own, other = (
        connections[DEFAULT_DB_ALIAS],
        ConnectionHandler({DEFAULT_DB_ALIAS: wanted})[DEFAULT_DB_ALIAS],
    )
    connections[DEFAULT_DB_ALIAS] = other
    try:
        yield
    finally:
        other.close()
        connections[DEFAULT_DB_ALIAS] = own
