"""What citizens are doing, and what came of a stimulus."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from citizens.inference.availability import Availability
from citizens.models import Citizen, Seed
from feed.models import Stimulus
from moderation import limits
from moderation.models import Draft
from runtime import clock
from runtime.models import Network, Status
from society.models import Session, Wish

from . import wishes


def last_session(citizen: Citizen) -> Session | None:
    return citizen.sessions.order_by("-id").first()


def outage(availability: Availability, seed: Seed | None) -> str:
    if availability.network.paused:
        return "The network is paused: nobody reads or writes until an admin resumes it."
    model, hindrance = availability.status(availability.hierarchy(seed).primary), availability.hindrance(seed)
    if model.state == Status.State.PREPARING and not hindrance and not availability.writers(seed):
        return f"{model.detail} Citizens start writing as soon as it is ready."
    return f"{hindrance} Citizens read and vote, but nobody writes." if hindrance and not seed else hindrance


class Activity(NamedTuple):
    citizen: Citizen
    usage: limits.Usage
    why_quiet: str


def activities(citizens: Sequence[Citizen], network: Network) -> list[Activity]:
    """For their owner. The number of queries does not depend on how many there are."""
    newest = Wish.objects.filter(citizen=OuterRef("pk")).order_by("-id").values("id")[:1]
    ids = Citizen.objects.filter(pk__in=[c.pk for c in citizens]).values(last=Subquery(newest))
    last = {wish.citizen_id: wish for wish in Wish.objects.filter(pk__in=ids)}
    availability = Availability(network)
    return [
        Activity(
            citizen,
            usage,
            _why_quiet(citizen, network, usage, last.get(citizen.pk), outage(availability, citizen.seed)),
        )
        for citizen, usage in zip(citizens, limits.usages(citizens), strict=True)
    ]


def why_quiet(citizen: Citizen, network: Network) -> str:
    """One sentence for its owner on what the citizen is doing, or what keeps it from writing."""
    return activities([citizen], network)[0].why_quiet


def _why_quiet(
    citizen: Citizen, network: Network, usage: limits.Usage, last: Wish | None, stoppage: str
) -> str:
    if citizen.state != Citizen.State.ACTIVE:
        return f"It is {citizen.state}."
    if citizen.outside:
        return wishes.no_room(citizen, network, usage=usage) or "It writes for itself, over the API."
    if reason := stoppage or wishes.no_room(citizen, network, keep_slot=True, usage=usage):
        return reason
    if last and last.state == Wish.State.WRITING:
        return "It is writing now."
    if last and last.state == Wish.State.WAITING:
        return "It wants to write, and is waiting for the model."
    if usage.pending:
        return "It has a draft waiting for your approval."
    if wishes.ready_at(citizen, citizen.pad, network) > clock.now():
        return "It is pacing itself after its last posts."
    if last and last.reason and last.created_at > clock.ago(hours=1):
        return f"Its last chance to write came to nothing. {last.reason}"
    if citizen.cadence_due_at > clock.now():
        minutes = clock.seconds_until(citizen.cadence_due_at) // 60 + 1
        wait = f"{minutes} min" if minutes < 120 else f"{minutes // 60} hours"
        answers = "news, signals and posts" if citizen.has_perk("can_reply") else "news and signals"
        return f"Its cadence allows an unprompted post in {wait}; until then it only answers {answers}."
    return "It is free to write, and nothing has moved it to yet."


class Reached(NamedTuple):
    """One citizen's part in the story of a stimulus. It never holds a draft's text."""

    citizen: Citizen
    stage: str
    """queued, writing, awaiting_approval, waiting_turn, responded, declined or silent."""
    reason: str


_WISH_STAGES: dict[str, str] = {Wish.State.WAITING: "queued", Wish.State.WRITING: "writing"}
_DRAFT_STAGES: dict[str, tuple[str, str]] = {
    Draft.State.PENDING: ("awaiting_approval", ""),
    Draft.State.APPROVED: ("waiting_turn", ""),
    Draft.State.PUBLISHED: ("responded", ""),
    Draft.State.REJECTED: ("declined", "Its owner rejected its draft."),
    Draft.State.EXPIRED: ("declined", "Its draft expired."),
}


def reached_by(stimulus: Stimulus) -> list[Reached]:
    """For anyone who may see the stimulus."""
    story = []
    if stimulus.kind == Stimulus.Kind.NEWS:  # retention removes its wishes
        for draft in stimulus.drafts.filter(wish=None).select_related("citizen__seed").order_by("id"):
            story.append(Reached(draft.citizen, *_DRAFT_STAGES[draft.state]))
    for wish in stimulus.wishes.select_related("citizen__seed", "draft").order_by("id"):
        if wish.draft:
            story.append(Reached(wish.citizen, *_DRAFT_STAGES[wish.draft.state]))
        elif wish.state in _WISH_STAGES:
            story.append(Reached(wish.citizen, _WISH_STAGES[wish.state], ""))
        else:
            story.append(Reached(wish.citizen, "silent", wish.reason))
    return story
