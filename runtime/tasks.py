from celery import shared_task

from . import jobs


@shared_task(name="wunderland.work")
def work(queue: str) -> None:
    """Run a queue's due jobs until there are none."""
    while jobs.run_next(queue):
        pass
