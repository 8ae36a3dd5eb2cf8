"""What a fork loses: credentials, private words, and every way out."""

import secrets
from datetime import datetime

from axes.models import AccessAttempt
from django.contrib.admin.models import LogEntry
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.db.models import Max, Model

from accounts.models import ApiToken, Attempt, User
from citizens.models import Citizen, ModelCall
from feed import search
from feed.actions.posts import set_hidden
from feed.actions.signals import refund
from feed.models import Anchor, Payment, Post, Signal, SigningKey, Source, Stimulus, Transfer
from feed.provenance import signing
from moderation.models import Draft, Lesson, ToolCall
from runtime import clock, jobs, sealing
from runtime.models import Event, Job, Network, Status, Submission
from runtime.transactions import write
from society import models
from society.life.browsing.batch import wake_gently
from society.roster.founding import ADMIN

DROPPED: tuple[type[Model], ...] = (
    *(ApiToken, Attempt, AccessAttempt, Session, Submission, LogEntry, Event, Status),
    *(Transfer, Payment, Source, ToolCall, models.Errand, models.ToolServer, models.Binding),
    *(models.ChatTurn, models.Team, models.Sample, models.Upload, models.Survey, models.Study),
    *(models.Agent, models.DraftKey),
)
_INWARD = ("society.life.", "society.writing.newsroom", "moderation.actions.", "enclaves.")
"""The modules whose jobs stay within the world."""
WITHHELD = "This private signal is not in the fork."


@write()
def cut_off() -> str:
    """Returns the new password of the admin, who is the only one able to sign in."""
    network = Network.current()
    moment = network.simulated_until if network.origin == Network.Origin.SIMULATION else None
    with clock.virtual(moment or _latest_moment(network)):
        _withhold_private_signals()
        for model in DROPPED:
            model._base_manager.all().delete()
        inward = [name for name, job in jobs.handlers.items() if job.function.__module__.startswith(_INWARD)]
        Job.objects.exclude(pk__in=jobs.unfinished().filter(name__in=inward)).delete()
        Job.objects.update(error="")
        jobs.release_leases()
        Anchor.objects.filter(anchored_at=None).delete()
        ModelCall.objects.exclude(fault="").update(fault="")
        Signal.objects.update(idempotency_key="", fingerprint="")
        signing.destroy(SigningKey.objects.all())
        sealing.note_key(replace=True)
        Network.objects.update(origin=Network.Origin.FORK, simulated_until=clock.now(), paused=False)
        wake_gently(Network.current())
        return _lock_accounts()


def _latest_moment(network: Network) -> datetime:
    """By what is stored, so that two forks of a world at rest are the same."""
    stamps: tuple[tuple[type[Model], str], ...] = (
        *((Event, "at"), (Status, "at"), (Citizen, "mood_at")),
        *((Post, "published_at"), (Stimulus, "created_at"), (Draft, "created_at")),
    )
    found = [model._base_manager.aggregate(at=Max(field))["at"] for model, field in stamps]
    return max(filter(None, [*found, network.simulated_until]), default=clock.now())


def _withhold_private_signals() -> None:
    private = Stimulus.objects.filter(private=True)
    for signal in Signal.objects.filter(stimulus__private=True, state=Signal.State.OPEN):
        refund(signal, WITHHELD)
    private.update(title="", body=WITHHELD, url="", link_digest="", tags=[])
    search.index(*private)
    models.Wish.objects.filter(stimulus__private=True).delete()
    drafts = Draft.objects.filter(stimulus__private=True)
    Lesson.objects.filter(draft__in=drafts).delete()
    drafts.filter(due_at__isnull=False).update(state=Draft.State.EXPIRED, due_at=None)
    drafts.update(text="", original_text="", reason="", flags=[], packed=None, stem=None)
    for post in Post.objects.filter(private=True):
        set_hidden(post, True, erase=True)
    search.purge()


def _lock_accounts() -> str:
    personal = dict.fromkeys(("email", "unconfirmed_email", "first_name", "last_name"), "")
    User.objects.update(password=make_password(None), email_drafts=False, **personal)
    password = secrets.token_urlsafe(12)
    rights = {"is_active": True, "is_staff": True, "is_superuser": True, "password": make_password(password)}
    User.objects.update_or_create(rights, username=ADMIN)
    return password
