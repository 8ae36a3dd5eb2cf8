import time

from celery import shared_task

from . import crew, jobs
from .live import wakeup

TURN_SECONDS = 0.5


@shared_task(name="wunderland.work")
def work(queue: str) -> None:
    """Run a queue's due jobs for a moment. The rest is for the next message, so that a worker can stop."""
    if queue == "model":
        crew.model.wake()
        return
    end = time.monotonic() + TURN_SECONDS
    while time.monotonic() < end:
        wakeup.give_way()
        if not jobs.run_next(queue):
            return
    jobs.wake(queue)
