"""Removing what is only of passing interest. Posts, drafts, votes and signals are kept for good."""

from datetime import UTC, datetime, timedelta
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.sessions.models import Session as SignIn
from django.db.models import QuerySet

from citizens.actions import ledger
from citizens.inference import costs
from citizens.models import ModelCall, MoodChange
from feed.models import Signal
from runtime import clock, jobs
from runtime.live.events import latest_id
from runtime.models import Event, Job, Network, Submission
from society.agents import activity as agents
from society.bindings import removal as bindings
from society.life.signals import LIFETIME, advance_signal
from society.models import Sample, Session, Wish
from society.roster.personas import removal as personas
from society.teams import removal as teams
from society.tools import removal as tools

BATCH = 5000


@jobs.quick("society.tidy")
def tidy() -> None:
    network = Network.current()
    history = clock.ago(days=network.history_days)
    finished = Wish.objects.exclude(state__in=[Wish.State.WAITING, Wish.State.WRITING]).filter(
        draft__due_at=None
    )
    simulating = network.origin != Network.Origin.LIVE and clock.is_virtual()
    kept = clock.now() if simulating else network.simulated_until or datetime.fromtimestamp(0, UTC)
    outdated: list[QuerySet[Any]] = [
        Session.objects.filter(at__gt=kept, at__lt=history),
        MoodChange.objects.filter(at__gt=kept, at__lt=history),
        finished.filter(created_at__gt=kept, created_at__lt=history).exclude(occasion=Wish.Occasion.SIGNAL),
        _old_calls(network.ledger_days),
        Sample.objects.filter(created_at__lt=clock.ago(days=1)),
        SignIn.objects.filter(expire_date__lt=clock.real_now()),
        Submission.objects.filter(at__lt=clock.ago(seconds=settings.SESSION_COOKIE_AGE)),
        AccessAttempt.objects.filter(attempt_time__lt=clock.real_now() - timedelta(days=1)),
        Event.objects.filter(at__lt=clock.ago(hours=1), id__lt=latest_id()),
        Job.objects.filter(state=Job.State.DONE, due_at__lt=clock.ago(hours=1)),
        Job.objects.filter(state=Job.State.FAILED, due_at__lt=history),
        *(rows for part in (agents, teams, tools, bindings, personas) for rows in part.outdated(history)),
    ]
    removed = [rows.model.objects.filter(pk__in=rows.values("pk")[:BATCH]).delete()[0] for rows in outdated]
    merging = network.ledger_days and ledger.merge_days(clock.ago(days=network.ledger_days))
    # Its own job settles each in time, unless that job was given up.
    for signal in Signal.objects.filter(state=Signal.State.OPEN, sent_at__lt=clock.now() - LIFETIME):
        advance_signal.enqueue(signal=signal.pk)
    tidy.enqueue_at(clock.after(seconds=1 if costs.sum_up() or merging or max(removed) >= BATCH else 600))


def _old_calls(days: int) -> QuerySet[ModelCall]:
    """Never those of the days that `/costs` shows."""
    if not days:
        return ModelCall.objects.none()
    last_day = clock.real_now().date() - timedelta(days=max(days, costs.DAYS))
    return ModelCall.objects.filter(day__lte=last_day, at__lt=clock.ago(days=max(days, costs.DAYS)))
