"""Carrying out runs as Celery tasks, on any machine. Their news comes back through a list in Redis."""

import json
import time
from collections.abc import Generator, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from celery import shared_task
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from runtime.refusals import Refusal
from society.studies.processes import Order, Worker

from .lanes import News
from .reading import Run

QUEUE = "lab"
SILENCE_SECONDS = 120
"""After which a run's worker counts as lost, and so does whoever waits for the runs."""
PATIENCE_SECONDS = 10
NO_WORKER = f"Waiting for a Celery worker on the queue {QUEUE}."


def _redis() -> Any:
    return Redis.from_url(settings.REDIS_URL, socket_timeout=10)


@shared_task(name="wunderland.trial")
def trial(key: str, run: tuple[str, int], order: Order) -> None:
    """Its world stays on this machine only while it runs."""

    def tell(done: float, note: str, result: dict[str, Any] | None = None, error: str = "") -> None:
        if not redis.exists(f"{key}:wanted"):
            raise InterruptedError
        redis.pipeline().rpush(key, json.dumps([run, done, note, result, error])).expire(key, 3600).execute()

    with _redis() as redis, TemporaryDirectory(prefix="wunderland-run-") as home, suppress(InterruptedError):
        tell(0, "")
        try:
            with Worker(Path(home), words=order["trial"]["words"]) as worker:
                tell(1, "", worker.do("trial", order | {"folder": str(Path(home, "run"))}, tell))
        except Refusal as refusal:
            tell(1, "", error=refusal.message)


def run_anywhere(orders: Mapping[Run, Order]) -> Generator[News, None, None]:
    """Closing the generator stops the runs."""
    key = f"wunderland:experiment:{uuid4()}"
    with _redis() as redis:
        try:
            redis.set(f"{key}:wanted", 1, ex=SILENCE_SECONDS)
            for run, order in orders.items():
                trial.apply_async([key, run, order], queue=QUEUE)
            yield from _follow(redis, key, set(orders))
        except (RedisError, OperationalError) as error:
            message = f"Redis does not answer, so the runs were stopped: {error}"
            raise Refusal("no_broker", message, status=503) from None
        finally:
            with suppress(RedisError):
                redis.delete(key, f"{key}:wanted")


def _follow(redis: Any, key: str, left: set[Run]) -> Generator[News, None, None]:
    heard, last = dict[Run, float](), time.monotonic()
    while left:
        redis.set(f"{key}:wanted", 1, ex=SILENCE_SECONDS)
        if popped := redis.blpop([key], timeout=1):
            run, *rest = json.loads(popped[1])
            news = News(run := Run(*run), *rest)
            heard[run] = last = time.monotonic()
        elif lost := [run for run in left & heard.keys() if heard[run] < time.monotonic() - SILENCE_SECONDS]:
            news = News(lost[0], 1, error="Its worker fell silent.")
        else:
            news = News(None, note=NO_WORKER if last < time.monotonic() - PATIENCE_SECONDS else "")
        if news.run is None or news.run in left:
            left -= {news.run} if news.run and news.is_final else set()
            yield news
