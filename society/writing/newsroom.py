"""Where wishes compete for the model, and the winners become drafts."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from itertools import starmap
from random import Random
from typing import Any

from django.db import OperationalError
from django.db.models import Max, QuerySet

from citizens.actions.moods import apply_mood_delta
from citizens.cadence import next_due
from citizens.inference import calls
from citizens.inference.availability import Availability
from citizens.models import ModelCall
from citizens.personality import ACTION_DELTAS, Action
from enclaves.models import Enclave
from feed.actions.signals import emit_stimulus
from moderation.models import Draft
from runtime import clock, jobs
from runtime.llm import urgency
from runtime.llm.base import ModelError, Refused
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from society.life import wishes
from society.models import Wish
from society.tools import errands

from . import briefing, tool_rounds
from .brief import Brief, Turn
from .checks import Dropped, Vetted, repeats, screen, submit, vet
from .composing import compose
from .lineup import Lineup, entries, urgency_of
from .outcomes import close, drop, outlast_fault

logger = logging.getLogger(__name__)

State = Wish.State
LEASE_SECONDS = 600
BROKEN = "Its draft could not be written, for a fault that staff can see."


def _wishes() -> QuerySet[Wish]:
    return Wish.objects.select_related("citizen__seed", "stimulus", "parent", "debate")


def _expired() -> QuerySet[Wish]:
    return Wish.objects.filter(state=State.WAITING, expires_at__lte=clock.now())


def _surplus(network: Network) -> QuerySet[Wish]:
    return wishes.backlog()[wishes.BACKLOG_MINUTES * network.drafts_per_minute :]


def _abandoned() -> list[Wish]:
    """Those whose jobs have failed for good."""
    if not (writing := list(Wish.objects.filter(state=State.WRITING))):
        return []
    served = {each["wish"] for each in write_draft.unfinished().values_list("arguments", flat=True)}
    return [wish for wish in writing if wish.pk not in served]


def has_work(network: Network) -> bool:
    if not Wish.objects.filter(state__in=[State.WAITING, State.WRITING]).exists():
        return False
    return bool(Lineup(network).next() or _expired().exists() or _abandoned() or _surplus(network).exists())


@jobs.quick("society.dispatch")
def dispatch() -> None:
    """Let stale wishes lapse, and hand the best ones to the models that have places."""
    network = Network.current()
    _drop_hindered(network)
    for wish in _abandoned():
        close(wish, State.LAPSED, BROKEN)
    for stale in (_expired(), _surplus(network)):
        for wish in stale:
            close(wish, State.LAPSED, "The moment passed before the model was free.")
    _fill_places(network)


def _drop_hindered(network: Network) -> None:
    """A wish whose own models or budget fail it must not keep others from their place in the backlog."""
    availability, hindrances = Availability(network), {}
    for entry in entries(wishes.backlog()):
        if entry.kind not in hindrances:
            hindrances[entry.kind] = availability.stops(entry.seed)
        if hindrance := hindrances[entry.kind]:
            close(_wishes().get(pk=entry.pk), State.SILENT, hindrance)


def _fill_places(network: Network) -> None:
    lineup = Lineup(network)
    while entry := lineup.next():
        try:
            with write():
                wish = _wishes().get(pk=entry.pk)
                if reason := wishes.obstacle(wish, network):
                    close(wish, State.SILENT, reason)
                elif network.wordless:
                    _start(wish)
                    _file_without_words(wish, network)
                    lineup = Lineup(network)
                else:
                    _start(wish)
                    write_draft.enqueue(wish=wish.pk)
                    lineup.start(entry)
        except OperationalError:
            raise
        except Exception as error:  # one damaged row must not stop everyone else
            logger.exception("Wish %d could not be started", entry.pk)
            jobs.record_failure(write_draft.call(wish=entry.pk), error)
            close(Wish.objects.get(pk=entry.pk), State.LAPSED, BROKEN)


def _start(wish: Wish) -> None:
    first = wish.started_at is None
    wish.state, wish.started_at, wish.tries = State.WRITING, clock.now(), wish.tries + 1
    wish.save(update_fields=["state", "started_at", "tries"])
    if first and not (wish.stimulus and wish.stimulus.private):  # a mood is public
        action, cause = (
            (Action.COMMENT, "Wrote a reply") if wish.parent else (Action.CREATE_POST, "Wrote a post")
        )
        apply_mood_delta(wish.citizen, ACTION_DELTAS[action], cause)
    if wish.stimulus:
        emit_stimulus(wish.stimulus)


def _chance(wish: Wish, network: Network) -> Random:
    return network.chance("write", wish.citizen_id, wish.citizen.last_wrote_at, wish.occasion, wish.tries)


@jobs.slow("society.write", queue="model", lease_seconds=LEASE_SECONDS, at_once=None, errors=2)
def write_draft(*, wish: int) -> jobs.Commit:
    writing = _wishes().filter(pk=wish, state=State.WRITING).first()
    if writing is None:
        return dispatch
    with urgency.of(urgency_of(writing.occasion)):
        return _write(writing)


def _write(writing: Wish) -> jobs.Commit:
    wish = writing.pk
    rng = _chance(writing, Network.current())
    # With tools it is briefed twice, and must come to the same subject both times.
    picking = Random(wish) if writing.citizen.seed.allowed_tools else rng
    enclave = briefing.enclave_for(writing, picking)
    brief = briefing.brief_for(writing, enclave, picking)
    brief = replace(brief, findings=tuple(starmap(Turn, errands.findings(writing.errand_id))))
    try:
        screened = screen(writing.citizen.seed, brief)
    except Refusal as malicious:
        return partial(_after, wish, partial(close, state=State.SILENT, reason=malicious.message))
    if tool_rounds.needs_errand(writing):
        return partial(
            _after, wish, partial(tool_rounds.send_on_errand, brief=brief, then=resume.call(wish=wish))
        )
    last_draft = Draft.objects.aggregate(last=Max("id", default=0))["last"]
    citizen, recent = writing.citizen, partial(briefing.recent_texts, writing.citizen, writing.stimulus)
    try:
        text, answer = compose(
            citizen.seed, brief, rng, ModelCall.Purpose.WRITING, citizen=citizen, recent=recent
        )
    except Refused as refusal:  # it would be refused again
        return partial(_after, wish, partial(close, state=State.SILENT, reason=calls.for_owner(refusal)))
    except ModelError as error:
        return partial(_after, wish, partial(outlast_fault, error=error))
    except Dropped as fault:
        return partial(_after, wish, partial(drop, fault=fault))
    vetted = vet(citizen.seed, brief, text, screened)
    return partial(_after, wish, partial(_file, enclave, brief, answer, text, vetted, last_draft))


@jobs.quick("society.resume_wish")
def resume(*, wish: int) -> None:
    tool_rounds.return_from_errand(wish)
    dispatch()


def _after(wish_id: int, step: Callable[[Wish], None]) -> None:
    if wish := _wishes().filter(pk=wish_id, state=State.WRITING).first():
        step(wish)
    if wish and wish.state == State.DRAFTED:
        _fill_places(Network.current())
    else:
        dispatch()


def _file(
    enclave: Enclave,
    brief: Brief,
    answer: calls.Answer,
    text: str,
    vetted: Vetted,
    last_draft: int,
    wish: Wish,
) -> None:
    if fault := repeats(text, since=last_draft):
        drop(wish, fault)
        return
    _submit(
        wish,
        text,
        enclave=enclave,
        debate=briefing.debate_for(wish) if brief.claim else None,
        stance=brief.stance,
        mood=brief.mood.value,
        model=answer.model[:200],
        prompt=[asdict(message) for message in answer.requests[0].messages],
        **vetted,
    )


def _file_without_words(wish: Wish, network: Network) -> None:
    _submit(wish, "", enclave=briefing.enclave_for(wish, _chance(wish, network)), debate=wish.debate)


def _submit(wish: Wish, text: str, **details: Any) -> None:
    citizen, network = wish.citizen, Network.current()
    pad = citizen.pad
    try:
        wish.draft = submit(
            citizen,
            text,
            parent=wish.parent,
            stimulus=wish.stimulus,
            occasion=wish.occasion,
            pad=[round(part, 3) for part in pad],
            urge=wish.urge,
            threshold=wish.threshold,
            **details,
        )
    except Refusal as refusal:
        close(wish, State.SILENT, refusal.message)
        return
    now = clock.now()
    if wish.occasion != Wish.Occasion.INTRODUCTION:  # saying hello tires nobody
        citizen.last_wrote_at = now
        citizen.rested_at = max(citizen.rested_at, now) + wishes.gap(citizen, pad, network)
    if wish.unprompted:
        citizen.cadence_due_at = next_due(citizen.cadence, now)
    citizen.save(update_fields=["last_wrote_at", "rested_at", "cadence_due_at"])
    wish.state, wish.reason = State.DRAFTED, ""
    wish.save(update_fields=["state", "reason", "draft"])
