"""Letting virtual time pass."""

import gc
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from citizens.inference.availability import Availability
from citizens.inference.budgets import RENEWAL, OverBudget
from feed.actions.news import ingest
from feed.provenance import signing
from moderation.models import Draft
from runtime import bulk, clock
from runtime.llm import current
from runtime.llm.base import ModelError
from runtime.models import Network, Status
from runtime.rounds import Rounds

from .plan import Plan

FIRST_STEP_SECONDS = 5
STEP_SECONDS = 60
"""Whatever falls due within a step happens at its end. Steps start short, to show the first minutes."""
LONGEST_WAIT_SECONDS = 60

Progress = Callable[[float, int], None]
"""Told how much of the run is done, from 0 to 1, and how many posts there are."""


def run(plan: Plan, virtual: clock.VirtualClock, progress: Progress, tick: Callable[[], None]) -> None:
    """Raises ModelError if the model stops working or its budget is spent. Everything up to then is kept."""
    news, total, elapsed, posts = deque(plan.news), plan.hours * 3600, 0.0, 0
    timeline = deque(sorted(plan.timeline, key=lambda timed: timed.hours))
    words = not Network.current().wordless

    def done() -> float:
        return max(elapsed / total if total else 1.0, posts / plan.posts if plan.posts else 0.0)

    with (
        _offline(),
        _without_syncing(),
        _collecting_seldom(),
        signing.repeatable(plan.seed),
        _keeping_history(),
        Rounds() as rounds,
    ):
        if words:
            current.start()
        while True:
            while news and len(plan.news) - len(news) <= done() * len(plan.news):
                item, source_name = news.popleft()
                ingest([item], source_name=source_name)
            while timeline and timeline[0].hours * 3600 <= elapsed:
                timeline.popleft().happen()
            for posts in _work(tick, rounds):
                progress(done(), posts)
                if plan.posts and posts >= plan.posts:
                    return
            if words:
                _require_model(last_step=elapsed >= total)
            progress(done(), posts)
            if elapsed >= total:
                return
            step = min(max(FIRST_STEP_SECONDS, elapsed // 10), STEP_SECONDS, total - elapsed)
            virtual.advance(step)
            elapsed += step


def _work(tick: Callable[[], None], rounds: Rounds) -> Iterator[int]:
    """Do everything that is due, giving the number of posts after each job."""
    tick()
    while rounds.step():
        yield bulk.select("SELECT COUNT(*) FROM feed_post")[0][0]


@contextmanager
def _keeping_history() -> Iterator[None]:
    try:
        yield
    finally:
        Network.objects.update(simulated_until=clock.now())


def _require_model(*, last_step: bool) -> None:
    if not last_step and (spent := Availability(Network.current()).shortfall(current.network_name(), None)):
        raise OverBudget(spent.removesuffix(RENEWAL).strip())
    status = current.status()
    if status.state not in (Status.State.BUSY, Status.State.FAILED):
        return
    has_answered = Draft.objects.exists()
    if status.state == Status.State.FAILED or (last_step and not has_answered):
        raise ModelError(status.detail)
    if has_answered and status.at == clock.now() and status.retry_at:
        # A busy server recovers in real time, which the virtual clock would skip.
        time.sleep(min(LONGEST_WAIT_SECONDS, (status.retry_at - status.at).total_seconds()))


@contextmanager
def _offline() -> Iterator[None]:
    """No news is polled, and nothing is anchored."""
    before = settings.WUNDERLAND_NEWS, settings.SOLANA_FEE_KEY
    settings.WUNDERLAND_NEWS, settings.SOLANA_FEE_KEY = False, ""
    try:
        yield
    finally:
        settings.WUNDERLAND_NEWS, settings.SOLANA_FEE_KEY = before


@contextmanager
def _without_syncing() -> Iterator[None]:
    """A run can be repeated, so it need not survive a power cut. In WAL mode it stays consistent."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        before = cursor.execute("PRAGMA synchronous").fetchone()[0]
        cursor.execute("PRAGMA synchronous=NORMAL")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA synchronous={before}")


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Every query leaves cycles behind, and at the default threshold Python keeps looking for them."""
    before = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)
