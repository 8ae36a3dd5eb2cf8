"""A world that lasts as long as a benchmark."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.test import override_settings

from runtime import database, jobs
from society.roster import founding


@contextmanager
def empty_world() -> Iterator[None]:
    """In a temporary database, with no broker."""
    wakers, jobs.wakers[:] = jobs.wakers[:], []
    try:
        with (
            override_settings(REDIS_URL=""),
            TemporaryDirectory(prefix="wunderland-") as folder,
            database.elsewhere(Path(folder, "world.sqlite3")),
        ):
            founding.initialize(founders=False)
            yield
    finally:
        jobs.wakers[:] = wakers
