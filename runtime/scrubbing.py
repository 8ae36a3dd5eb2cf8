"""Taking erased words out of SQLite's files, whose spare space and write-ahead log still hold them."""

from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction

from . import clock, jobs
from .models import Job

BYTES_FOR_A_SECOND = 1_000_000
"""Writers wait while the file is rewritten, so the larger it is, the longer the gap between two rewrites."""
RETRY_SECONDS = 10


def schedule() -> None:
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()")
        gap = timedelta(seconds=cursor.fetchone()[0] // BYTES_FOR_A_SECOND)
    last = Job.objects.filter(name=rewrite.name).exclude(state=Job.State.QUEUED).order_by("-due_at").first()
    rewrite.enqueue_at(max(last.due_at + gap, clock.now()) if last else clock.now())


@jobs.slow("runtime.rewrite_database", queue="default", lease_seconds=3600)
def rewrite() -> jobs.Commit:
    transaction.on_commit(_vacuum)  # which no transaction may hold; outside one, it runs at once
    return empty_log.enqueue


@jobs.slow("runtime.empty_log", queue="default", lease_seconds=600)
def empty_log() -> jobs.Commit:
    transaction.on_commit(_checkpoint)
    return lambda: None


def _vacuum() -> None:
    if connection.vendor == "sqlite":  # a backup may have carried the job to another database
        with connection.cursor() as cursor:
            cursor.execute("VACUUM")


def _checkpoint() -> None:
    """It would hold writers back while it waited for a long reader, such as a backup, so it tries again."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA busy_timeout = 500")
        try:
            is_busy = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {settings.SQLITE_OPTIONS['timeout']}000")
    if is_busy:
        empty_log.enqueue_at(clock.after(seconds=RETRY_SECONDS))
