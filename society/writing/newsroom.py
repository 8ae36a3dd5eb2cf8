"""Where wishes compete for the model, and the winners become drafts."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from itertools import starmap
from random import Random

from django.db.models import Exists, Q, QuerySet

from citizens.actions.moods import apply_mood_delta
from citizens.cadence import next_due
from citizens.inference import calls
from citizens.inference.availability import Availability
from citizens.models import Citizen, ModelCall, Seed
from citizens.personality import ACTION_DELTAS, Action
from enclaves.models import Enclave
from feed.actions.signals import emit_stimulus
from moderation.models import Draft
from runtime import clock, jobs
from runtime.llm.base import ModelError, Refused
from runtime.models import Network
from runtime.refusals import Refusal
from society.life import wishes
from society.life.signals import advance_signal
from society.models import Wish
from society.models.tools import UNDER_WAY
from society.tools import errands

from . import briefing, tool_rounds
from .brief import Brief, Turn
from .checks import Dropped, Vetted, screen, submit, vet
from .composing import compose

State = Wish.State
LEASE_SECONDS = 600
URGENT_TRIES = 3
REPLY_WITHIN = 3
FAULT_WAIT_SECONDS = 10
DROPPED = "Its draft was dropped."


def _wishes() -> QuerySet[Wish]:
    return Wish.objects.select_related("citizen__seed")


def _stale() -> QuerySet[Wish]:
    abandoned = Q(~Exists(write_draft.unfinished()), state=State.WRITING)
    return Wish.objects.filter(Q(state=State.WAITING, expires_at__lte=clock.now()) | abandoned)


def _next_wish(network: Network) -> int | None:
    waiting = Wish.objects.filter(state=State.WAITING, not_before__lte=clock.now())
    if network.paused or Wish.objects.filter(state=State.WRITING).exists():
        return None
    started = Wish.objects.filter(started_at__gt=clock.ago(minutes=1), urgent=False)
    if started.count() >= network.drafts_per_minute:
        waiting = waiting.filter(Q(urgent=True) | Q(errand__isnull=False))
    waiting = waiting.exclude(errand__state__in=UNDER_WAY)
    waiting = waiting.exclude(occasion=Wish.Occasion.INTRODUCTION, citizen__state=Citizen.State.PAUSED)
    if not (queue := _with_seeds(waiting.order_by("-rank", "id"))):
        return None
    if len(queue) > 1 and _reply_is_overdue():
        introducing = Wish.objects.filter(occasion=Wish.Occasion.INTRODUCTION, state=State.WAITING)
        first = waiting.filter(occasion__in=[Wish.Occasion.SIGNAL, Wish.Occasion.REPLY])
        first = first.exclude(occasion=Wish.Occasion.REPLY, citizen__in=introducing.values("citizen"))
        queue = _with_seeds(first.order_by("-rank", "id")) + queue
    availability = Availability(network)
    return next((wish for wish, seed in queue if availability.takes_wishes(seed)), None)


def _reply_is_overdue() -> bool:
    """A slow model would otherwise spend minutes on a burst of news or newcomers, with nobody answered."""
    last = list(Draft.objects.order_by("-id").values_list("parent", flat=True)[:REPLY_WITHIN])
    return len(last) == REPLY_WITHIN and not any(last)


def _with_seeds(queue: QuerySet[Wish]) -> list[tuple[int, Seed]]:
    """Each wish's id, with as much of its seed as decides which models may serve it."""
    rows = queue.values_list("pk", "citizen__seed__owner", "citizen__seed__inference_hierarchy")
    return [(wish, Seed(owner_id=owner, inference_hierarchy=chosen)) for wish, owner, chosen in rows]


def has_work(network: Network) -> bool:
    return _next_wish(network) is not None or _stale().exists()


@jobs.quick("society.dispatch")
def dispatch() -> None:
    """Let stale wishes lapse, and hand the best one to the model if it is free."""
    network = Network.current()
    _drop_hindered(network)
    for lapsed in [*_stale(), *wishes.backlog()[wishes.BACKLOG_MINUTES * network.drafts_per_minute :]]:
        _close(lapsed, State.LAPSED, "The moment passed before the model was free.")
    while wish_id := _next_wish(network):
        wish = _wishes().get(pk=wish_id)
        if reason := wishes.obstacle(wish, network):
            _close(wish, State.SILENT, reason)
        else:
            _start(wish)
            return


def _drop_hindered(network: Network) -> None:
    """A wish whose own models or budget fail it must not keep others from their place in the backlog."""
    availability = Availability(network)
    for wish, seed in _with_seeds(wishes.backlog()):
        if hindrance := availability.stops(seed):
            _close(_wishes().get(pk=wish), State.SILENT, hindrance)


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
    write_draft.enqueue(wish=wish.pk)


@jobs.slow("society.write", queue="model", lease_seconds=LEASE_SECONDS)
def write_draft(*, wish: int) -> jobs.Commit:
    writing = _wishes().filter(pk=wish, state=State.WRITING).first()
    if writing is None:
        return dispatch
    rng = Network.current().chance("write", wish, writing.tries)
    # With tools it is briefed twice, and must come to the same subject both times.
    picking = Random(wish) if writing.citizen.seed.allowed_tools else rng
    enclave = briefing.enclave_for(writing, picking)
    brief = briefing.brief_for(writing, enclave, picking)
    brief = replace(brief, findings=tuple(starmap(Turn, errands.findings(writing.errand_id))))
    try:
        screened = screen(writing.citizen.seed, brief)
    except Refusal as malicious:
        return partial(_after, wish, partial(_close, state=State.SILENT, reason=malicious.message))
    if tool_rounds.needs_errand(writing):
        return partial(
            _after, wish, partial(tool_rounds.send_on_errand, brief=brief, then=resume.call(wish=wish))
        )
    # One wish is written at a time, so nothing can be drafted between reading these and the filing.
    citizen, recent = writing.citizen, partial(briefing.recent_texts, writing.citizen, writing.stimulus)
    try:
        text, answer = compose(
            citizen.seed, brief, rng, ModelCall.Purpose.WRITING, citizen=citizen, recent=recent
        )
    except Refused as refusal:  # it would be refused again
        return partial(_after, wish, partial(_close, state=State.SILENT, reason=calls.for_owner(refusal)))
    except ModelError as error:
        return partial(_after, wish, partial(_outlast_fault, reason=calls.for_owner(error)))
    except Dropped as fault:
        return partial(_after, wish, partial(_try_again, reason=f"{DROPPED} {fault}"))
    vetted = vet(citizen.seed, brief, text, screened)
    return partial(_after, wish, partial(_file, enclave, brief, answer, text, vetted))


@jobs.quick("society.resume_wish")
def resume(*, wish: int) -> None:
    tool_rounds.return_from_errand(wish)
    dispatch()


def _after(wish_id: int, step: Callable[[Wish], None]) -> None:
    if wish := _wishes().filter(pk=wish_id, state=State.WRITING).first():
        step(wish)
    dispatch()


def _file(
    enclave: Enclave, brief: Brief, answer: calls.Answer, text: str, vetted: Vetted, wish: Wish
) -> None:
    citizen, network = wish.citizen, Network.current()
    pad = citizen.pad
    try:
        wish.draft = submit(
            citizen,
            text,
            enclave=enclave,
            parent=wish.parent,
            stimulus=wish.stimulus,
            occasion=wish.occasion,
            mood=brief.mood.value,
            pad=[round(part, 3) for part in pad],
            urge=wish.urge,
            threshold=wish.threshold,
            model=answer.model[:200],
            prompt=[asdict(message) for message in answer.requests[0].messages],
            **vetted,
        )
    except Refusal as refusal:
        _close(wish, State.SILENT, refusal.message)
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


def _outlast_fault(wish: Wish, reason: str) -> None:
    """A citizen has one introduction, so a fault that is the model's or the budget's costs it no try."""
    if wish.occasion == Wish.Occasion.INTRODUCTION:
        # The wait is for a prompt too long for what is left of a budget, which leaves the model callable.
        wish.tries, wish.not_before = wish.tries - 1, clock.after(seconds=FAULT_WAIT_SECONDS)
        wish.save(update_fields=["tries", "not_before"])
    _try_again(wish, reason)


def _try_again(wish: Wish, reason: str) -> None:
    _close(wish, State.WAITING if wish.urgent and wish.tries < URGENT_TRIES else State.SILENT, reason)


def _close(wish: Wish, state: str, reason: str) -> None:
    wish.state, wish.reason = state, reason[:300]
    wish.save(update_fields=["state", "reason"])
    if wish.errand_id:
        errands.cancel(wish.errand_id)
    if wish.stimulus:
        emit_stimulus(wish.stimulus)
        if wish.occasion == Wish.Occasion.SIGNAL:
            advance_signal.enqueue(signal=wish.stimulus.pk)
