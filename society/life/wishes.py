"""From a reason to write to a wish to write: the urge, and everything that can stand in its way."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet

from citizens.models import Citizen
from citizens.personality import Pad
from citizens.personality.urge import (
    FULL_REST_SECONDS,
    ORDINARY_THRESHOLD,
    PRIORITIES,
    Urge,
    appetite,
    urge,
)
from feed.actions.posts import MAX_DEPTH, turns_so_far
from feed.models import Debate, Post, Stimulus
from moderation import limits
from moderation.models import Draft
from runtime import clock, hooks
from runtime.models import Network
from society.models import Wish
from society.models.tools import UNDER_WAY

Occasion, State = Wish.Occasion, Wish.State

MAX_TURNS = 6
"""Two citizens stop answering each other after this many posts."""
BURST = 2
ADDRESSED_BURST = 3
"""How many posts a citizen may make in quick succession; one more is kept for answering others."""
HEAD_START = 0.1
"""What `priority_queue` adds to a wish's rank."""
OPENING_HEAD_START = {Occasion.MUSING: 0.09, Occasion.NEWS: 0.1, Occasion.DEBATE: 0.1}
"""A reply is the best of many posts read, so in a busy network replies would crowd out new subjects."""
ADDRESSED_HANDICAP = 0.24
"""A citizen that is addressed counts as rested, so in a busy network pairs would crowd out everyone else."""
BACKLOG_MINUTES = 3
"""Ordinary wishes beyond this many minutes of the model's allowance lapse at once."""


@dataclass(frozen=True)
class Impulse:
    """A reason to consider writing."""

    occasion: Wish.Occasion
    relevance: float
    priority: str = "normal"
    threshold: float = ORDINARY_THRESHOLD
    addressed: bool = False
    unprompted: bool = False


INTRODUCTION = Impulse(Occasion.INTRODUCTION, 1.0, threshold=-1, unprompted=True)


def urge_of(citizen: Citizen, pad: Pad, impulse: Impulse, parent: Post | None = None) -> Urge:
    rested = impulse.addressed or citizen.last_wrote_at is None
    silent = (
        FULL_REST_SECONDS
        if rested
        else (clock.now() - (citizen.last_wrote_at or clock.now())).total_seconds()
    )
    return urge(
        citizen.traits,
        pad,
        priority=impulse.priority,
        relevance=impulse.relevance,
        silent_seconds=silent,
        turns=turns_so_far(citizen, parent) if parent else 0,
        depth=parent.depth if parent else 0,
    )


def rank_of(citizen: Citizen, impulse: Impulse, margin: float) -> float:
    """Its place in the queue for the model, given by how much its urge passed its threshold."""
    lead = -ADDRESSED_HANDICAP if impulse.addressed else OPENING_HEAD_START.get(impulse.occasion, 0)
    return margin + lead + HEAD_START * citizen.has_perk("priority_queue")


def consider(
    citizen: Citizen,
    impulse: Impulse,
    network: Network,
    *,
    stimulus: Stimulus | None = None,
    parent: Post | None = None,
    debate: Debate | None = None,
    delay: float = 0,
) -> Wish:
    """A waiting wish, or a silent one with its reason. A silence is stored only if a stimulus asked."""
    felt = urge_of(citizen, citizen.pad, impulse, parent)
    not_before = clock.after(seconds=delay)
    wish = Wish(
        citizen=citizen,
        occasion=impulse.occasion,
        stimulus=stimulus,
        parent=parent,
        debate=debate,
        addressed=impulse.addressed,
        unprompted=impulse.unprompted,
        urge={name: round(part, 4) for name, part in felt._asdict().items()},
        threshold=impulse.threshold,
        rank=rank_of(citizen, impulse, felt.total - impulse.threshold),
        not_before=not_before,
        expires_at=not_before + timedelta(seconds=max(120, 2 * network.pace_seconds)),
    )
    if stimulus and impulse.occasion == Occasion.SIGNAL:
        wish.urgent, wish.rank = True, 3 + PRIORITIES[stimulus.priority]
        wish.expires_at = stimulus.created_at + timedelta(hours=1)
    elif impulse.occasion == Occasion.INTRODUCTION:
        wish.urgent, wish.rank, wish.expires_at = True, 2, clock.after(days=30)
    if felt.total < impulse.threshold:
        wish.reason = f"Its urge to write was {felt.total:.2f}, short of {impulse.threshold:.2f}."
    else:
        wish.reason = obstacle(wish, network)
    if wish.reason:
        wish.state = State.SILENT
    if not wish.reason or (stimulus and not impulse.unprompted):
        wish.save()
    if wish.urgent and not wish.reason:
        hooks.dispatch()
    return wish


def obstacle(wish: Wish, network: Network) -> str:
    """Why the citizen cannot act on this wish now, or nothing. Asked again just before the model is."""
    citizen = wish.citizen
    if reason := no_room(citizen, network, keep_slot=not wish.urgent):
        return reason
    if wish.parent:
        if reason := _cannot_reply(wish, wish.parent):
            return reason
    elif wish.stimulus and _others(wish).filter(stimulus=wish.stimulus).exists():
        return "It has already answered this."
    if wish.debate and not wish.debate.is_open:
        return "The debate has gone quiet."
    if wish.occasion == Occasion.SIGNAL and not citizen.accept_tips:
        return "It no longer accepts signals."
    if wish.urgent:
        return ""
    if citizen.seed.allowed_tools and _others(wish).filter(errand__state__in=UNDER_WAY).exists():
        return "It is using its tools for another post."
    if wish.unprompted:
        unpublished = [Draft.State.PENDING, Draft.State.APPROVED]
        waiting = citizen.drafts.filter(state__in=unpublished, wish__unprompted=True)
        if citizen.cadence_due_at > clock.now() or waiting.exists():
            return "Its cadence allows no unprompted post yet."
    if ready_at(citizen, citizen.pad, network, addressed=wish.addressed) > clock.now():
        return "It is pacing itself after its last posts."
    return ""


def no_room(
    citizen: Citizen, network: Network, *, keep_slot: bool = False, usage: limits.Usage | None = None
) -> str:
    """Why the citizen can write nothing at all now. With `keep_slot`, its last post is saved for a signal."""
    if citizen.state != Citizen.State.ACTIVE:
        return f"It is {citizen.state}."
    usage = usage or limits.usage(citizen)
    unpublished, cap = usage.unpublished, citizen.hourly_cap(network)
    if unpublished >= limits.MAX_UNPUBLISHED:
        return f"It has {unpublished} drafts waiting, and writes no more until one is decided."
    used = usage.posts_this_hour + usage.approved
    if used >= cap:
        return f"It has reached its cap of {cap} an hour."
    if keep_slot and citizen.accept_tips and 1 < cap <= used + 1:
        return "It is keeping this hour's last post for a signal."
    return ""


def ready_at(citizen: Citizen, pad: Pad, network: Network, *, addressed: bool = False) -> datetime:
    """When the citizen feels like writing again. Each post puts `rested_at` one `gap` further off."""
    return citizen.rested_at - gap(citizen, pad, network) * ((ADDRESSED_BURST if addressed else BURST) - 1)


def gap(citizen: Citizen, pad: Pad, network: Network) -> timedelta:
    return timedelta(hours=1) / appetite(citizen.traits, pad, citizen.hourly_cap(network))


def _others(wish: Wish) -> QuerySet[Wish]:
    live = Wish.objects.filter(state__in=[State.WAITING, State.WRITING, State.DRAFTED])
    return live.filter(citizen=wish.citizen).exclude(pk=wish.pk or 0)


def _cannot_reply(wish: Wish, parent: Post) -> str:
    if not wish.citizen.has_perk("can_reply"):
        return "A Newcomer cannot reply."
    if parent.hidden:
        return "The post was hidden."
    if parent.depth >= MAX_DEPTH or turns_so_far(wish.citizen, parent) >= MAX_TURNS:
        return "The exchange has run its course."
    if (
        _others(wish).filter(parent=parent).exists()
        or parent.reply_drafts.filter(citizen=wish.citizen).exists()
    ):
        return "It has already answered this."
    return ""


def backlog() -> QuerySet[Wish]:
    """One that has used its tools is not among them: it has had its place, and has been paid for."""
    return Wish.objects.filter(state=State.WAITING, urgent=False, errand=None).order_by("-rank", "id")


def backlog_ranks(network: Network) -> list[float]:
    """The rank of each place in the backlog, lowest first. An empty place ranks below any wish."""
    places = BACKLOG_MINUTES * network.drafts_per_minute
    taken = list(backlog().values_list("rank", flat=True)[:places])
    return [-math.inf] * (places - len(taken)) + taken[::-1]
