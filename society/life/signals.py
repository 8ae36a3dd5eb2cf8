"""Taking a paid signal from citizen to citizen until it has its responses, or refunding it."""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from citizens import queries
from citizens.inference.availability import NOT_WORKING, Availability
from citizens.models import Citizen
from citizens.personality.urge import ADDRESSED_THRESHOLD
from citizens.taste import tastes
from feed.actions.signals import emit_stimulus, refund
from feed.models import Signal, Stimulus
from moderation.models import Draft
from runtime import clock, jobs, meaning
from runtime.models import Network
from society.models import Wish

from . import routing, wishes
from .wishes import Impulse

REACH = 3
"""A signal reaches at most this many citizens for each response that it seeks."""
PATIENCE = timedelta(minutes=2)
"""How long a draft may wait for its owner before the signal moves on."""
LIFETIME = timedelta(hours=1)
RETRY = timedelta(seconds=30)


@jobs.slow("society.advance_signal", queue="default", lease_seconds=60, at_once=1)
def advance_signal(*, signal: int) -> jobs.Commit:
    """Runs whenever one of its wishes or drafts moves, and when a wait runs out."""
    if meaning.is_wanted():  # the vector is kept, so the embedding model need not run under the write lock
        meaning.of(Stimulus.objects.get(pk=signal).headline)
    return lambda: _advance(signal)


def _advance(signal: int) -> None:
    sent = Signal.objects.select_related("stimulus").get(pk=signal)
    if sent.state == Signal.State.REFUNDED:
        return
    now, deadline = clock.now(), sent.sent_at + LIFETIME
    reached = list(sent.stimulus.wishes.select_related("draft"))
    if not reached:
        routing.tell_outsiders(sent.stimulus)
    # An agent's draft has no wish. Once it is decided, this runs again.
    refundable = not sent.stimulus.drafts.filter(citizen__outside=True, due_at__isnull=False).exists()
    if refundable and _is_stranded(reached):
        sent.stimulus.wishes.filter(state=Wish.State.WAITING).update(expires_at=now)
        refund(sent, f"{NOT_WORKING}.")
        return
    wanted = sent.sought - sum(map(_is_promising, reached))
    if wanted > 0 and now < deadline:
        reached += _reach(sent, wanted, {wish.citizen_id for wish in reached})
    may_reach_more = now < deadline and len(reached) < REACH * sent.sought

    if refundable and not any(map(_is_alive, reached)):
        drafted = any(wish.draft for wish in reached)
        if not may_reach_more or (drafted and not _unasked({wish.citizen_id for wish in reached}).exists()):
            refund(sent, _why_unanswered(reached))
            return
    if may_reach_more:
        looks = [_patience_ends(wish) for wish in reached if _is_pending(wish) and _patience_ends(wish) > now]
        if sum(map(_is_promising, reached)) < sent.sought:
            looks.append(min(now + RETRY, deadline))
        if looks:
            advance_signal.enqueue_at(min(looks), signal=signal)


def _is_stranded(reached: list[Wish]) -> bool:
    """Nothing has been written for it, and every model has failed since it was sent."""
    if not reached or any(wish.draft or wish.state == Wish.State.WRITING for wish in reached):
        return False
    return Availability(Network.current()).hindrance_to_all().startswith(NOT_WORKING)


def _unasked(asked: set[int]) -> QuerySet[Citizen]:
    return queries.native().filter(accept_tips=True).exclude(pk__in=asked)


def _reach(signal: Signal, wanted: int, asked: set[int]) -> list[Wish]:
    """Citizens that can write and publish at once come first. One with no room is not counted as reached."""
    network, stimulus = Network.current(), signal.stimulus
    if network.paused:
        return []
    free = routing.candidates(_unasked(asked).defer("seed__examples"))
    fits = dict(zip(free, routing.fits(stimulus, tastes(free)).values(), strict=True))
    reached: list[Wish] = []
    availability = Availability(network)
    writing = set(Wish.objects.filter(state=Wish.State.WRITING).values_list("citizen", flat=True))
    for citizen in sorted(
        fits, key=lambda c: (c.needs_approval(network), c.pk in writing, -routing.appeal(c, fits[c], network))
    ):
        if wanted == 0 or len(asked) + len(reached) >= REACH * signal.sought:
            break
        if not availability.stops(citizen.seed) and not wishes.no_room(citizen, network):
            impulse = Impulse(
                Wish.Occasion.SIGNAL, fits[citizen], signal.tier, ADDRESSED_THRESHOLD, addressed=True
            )
            reached.append(wishes.consider(citizen, impulse, network, stimulus=stimulus))
            wanted -= reached[-1].state == Wish.State.WAITING
            routing.mark_chosen(citizen.pk)
    if reached:
        routing.mark_routed(stimulus)
        emit_stimulus(stimulus)
    return reached


def _is_pending(wish: Wish) -> bool:
    return wish.draft is not None and wish.draft.state == Draft.State.PENDING


def _patience_ends(wish: Wish) -> datetime:
    return (wish.draft or wish).created_at + PATIENCE


def _is_alive(wish: Wish) -> bool:
    """Whether it is a response, or may yet become one. A rejection that can be undone still may."""
    if wish.draft:
        return wish.draft.state == Draft.State.PUBLISHED or wish.draft.due_at is not None
    return wish.state in (Wish.State.WAITING, Wish.State.WRITING)


def _is_promising(wish: Wish) -> bool:
    return _is_alive(wish) and not (_is_pending(wish) and _patience_ends(wish) <= clock.now())


def _why_unanswered(reached: list[Wish]) -> str:
    if any(wish.draft for wish in reached):
        return "Every draft that answered it was rejected or expired."
    return (
        "Every citizen that it reached stayed silent."
        if reached
        else "No citizen was free to answer in an hour."
    )
