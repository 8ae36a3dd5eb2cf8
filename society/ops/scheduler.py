"""The heartbeat. A tick only reads, and queues a job for whatever is due; two at once double nothing."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.conf import settings

from feed import polling
from feed.payments import watching
from feed.provenance import anchoring
from moderation.actions import drafts
from runtime import clock, jobs
from runtime.models import Network, Status
from runtime.transactions import write
from society.bindings import polling as bots
from society.life import debating, routing
from society.life.browsing import batch
from society.ops.retention import tidy
from society.writing import newsroom

HEARTBEAT_SECONDS = 30

_CHORES: dict[jobs.Handle[[], Any], Callable[[Network], bool]] = {
    drafts.move_due_drafts: lambda network: drafts.due(network).exists(),
    batch.browse_due: lambda network: not network.paused and batch.due().exists(),
    routing.route_news: lambda network: not network.paused and routing.news_is_due(network),
    debating.advance: lambda network: not network.paused and debating.due().exists(),
    newsroom.dispatch: newsroom.has_work,
    polling.poll: lambda network: not network.paused and polling.due_sources().exists(),
    watching.watch: lambda network: watching.due().exists(),
    bots.poll_bots: lambda network: not network.paused and bots.due().exists(),
    anchoring.advance: anchoring.is_due,
}


def tick() -> None:
    network = Network.current()
    names = [chore.name for chore in _CHORES]
    unfinished = list(jobs.unfinished().filter(name__in=names).values_list("name", flat=True))
    for chore, is_due in _CHORES.items():
        if chore.name not in unfinished and is_due(network):
            chore.enqueue()
    for queue in jobs.due().values_list("queue", flat=True).distinct():
        jobs.wake(queue)
    if not Status.objects.filter(part="scheduler", at__gt=clock.ago(seconds=HEARTBEAT_SECONDS)).exists():
        with write():
            Status(part="scheduler", state=Status.State.READY).save()
            if network.origin == Network.Origin.SIMULATION and not clock.is_virtual():
                Network.objects.update(origin=Network.Origin.LIVE)
            if not tidy.unfinished().exists():  # it queues itself, unless it failed
                tidy.enqueue_at(clock.after(minutes=10))


def is_running() -> bool:
    lately = clock.ago(seconds=2 * HEARTBEAT_SECONDS), clock.after(seconds=2 * HEARTBEAT_SECONDS)
    return Status.objects.filter(part="scheduler", at__range=lately).exists()


def last_moment() -> datetime:
    """How far the world's time has got."""
    beats = Status.objects.filter(part="scheduler").values_list("at", flat=True)
    return max(filter(None, [*beats, Network.current().simulated_until]), default=clock.now())


def keep_a_forks_time() -> None:
    """Call when a process starts to act in real time: a fork may have been advanced past it."""
    if settings.WUNDERLAND_FORK:
        clock.carry_on_from(last_moment())


def what_runs_it() -> str:
    return "Celery's beat and a worker on the default queue" if settings.REDIS_URL else "`wunderland up`"


def run_until_idle() -> None:
    """Do everything that is due now, on this thread: for simulations, scripts and tests."""
    while True:
        tick()
        if not jobs.run_next():
            return
        while jobs.run_next():
            pass
