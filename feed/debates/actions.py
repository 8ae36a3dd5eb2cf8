"""Opening and ending a debate, and setting a stance."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import partial

from django.db.models import QuerySet

from accounts.access import require_owner, require_staff
from accounts.models import User
from citizens.actions.life import clean_topics
from citizens.models import Citizen
from citizens.personality import TRAIT_NAMES, opinions
from feed import search
from feed.actions import signals
from feed.classifier import classify
from feed.models import Debate, Signal, Stance, Stimulus
from feed.models.debates import MAX_CLAIM_LENGTH
from runtime import clock
from runtime.live.events import emit
from runtime.models import Network
from runtime.rates import require_room
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_name, clean_number, not_one_of

from . import stances

TIER = "normal"
PRICE = signals.TIERS[TIER].price
MOST_OPEN = 50
SETTINGS_AN_HOUR = 60
ERASED = "This claim was erased."


def open_debate(
    claim: str,
    *,
    by: User,
    tags: Iterable[str] = (),
    leanings: Mapping[str, float] | None = None,
    idempotency_key: str = "",
) -> Debate:
    """Staff pay nothing. Anyone else sends the claim as a signal, and it ends if that is refunded."""
    debate = unsaved_debate(claim, tags, leanings)
    debate.opened_by = by
    if (verdict := classify(debate.claim)).malicious:
        problem = f"this was refused, because {verdict.why}. Nothing was charged."
        raise InvalidField("claim", problem, code="malicious_input")
    if by.is_staff:
        return begin(debate)
    order = signals.order_of(f"Debate: {debate.claim}", TIER, False, False, idempotency_key)
    may_send = partial(signals.require_may_send, by, PRICE)
    with signals.admitted(by, order, by.signals.all(), may_send) as (earlier, content):
        if earlier:
            if paid := Debate.objects.filter(stimulus=earlier.pk).first():
                return paid
            raise Refusal("idempotency_conflict", "That key was already used for a signal.", status=409)
        stimulus = Stimulus(kind=Stimulus.Kind.SIGNAL, priority=TIER, tags=debate.tags, **content)
        debate.stimulus = signals.charge(
            by, stimulus, idempotency_key=order.key, fingerprint=order.fingerprint
        )
        return begin(debate)


def unsaved_debate(
    claim: str, tags: Iterable[str] = (), leanings: Mapping[str, float] | None = None
) -> Debate:
    weights = {}
    for name, weight in (leanings or {}).items():
        if name not in TRAIT_NAMES:
            raise InvalidField("leanings", not_one_of(name, TRAIT_NAMES, "trait"))
        weights[name] = clean_number(f"leanings.{name}", weight, -1, 1)
    return Debate(
        claim=clean_name("claim", claim, MAX_CLAIM_LENGTH), tags=clean_topics(tags, "tags"), leanings=weights
    )


@write()
def begin(debate: Debate) -> Debate:
    network, others = Network.current(), list(Debate.open().order_by("quiet_at"))
    if any(other.claim.casefold() == debate.claim.casefold() for other in others):
        raise Refusal("already_debated", "A debate on this claim is open already.", status=409)
    if len(others) >= MOST_OPEN:
        message = f"At most {MOST_OPEN} debates are open at once; wait until one has gone quiet."
        raise Refusal("too_many_debates", message, retry_after=clock.seconds_until(others[0].quiet_at))
    debate.opened_at = debate.next_round_at = clock.now()
    debate.quiet_at = clock.after(hours=network.debate_hours)
    debate.save()
    stances.deal(debate, network)
    return debate


@write()
def close(debate: Debate, *, by: User, erase: bool = False) -> None:
    require_staff(by)
    end(Debate.objects.filter(pk=debate.pk), erase=erase)
    if erase:
        for unanswered in Signal.objects.filter(pk=debate.stimulus_id or 0, state=Signal.State.OPEN):
            signals.refund(unanswered, ERASED)
        sent = Stimulus.objects.filter(pk=debate.stimulus_id or 0)
        sent.update(title="", body=ERASED, tags=[])
        search.index(*sent)


def end(debates: QuerySet[Debate], *, erase: bool = False) -> None:
    """Their posts and stances stay."""
    if erase:
        debates.update(claim=ERASED, tags=[])
    debates.filter(quiet_at__gt=clock.now()).update(quiet_at=clock.now(), next_round_at=clock.now())
    emit("debate")


@write()
def set_stance(
    citizen: Citizen, debate: Debate, stance: float, conviction: float | None = None, *, by: User
) -> Stance:
    """Its conviction stays as it is unless one is given."""
    require_owner(by, citizen.seed.owner_id)
    stance = clean_number("stance", stance, -1, 1)
    conviction = None if conviction is None else clean_number("conviction", conviction, 0, 1)
    debate.refresh_from_db()
    citizen.refresh_from_db(fields=["state"])
    require_open(debate)
    if citizen.state == Citizen.State.RETIRED:
        raise Refusal("citizen_retired", f"{citizen.name} is retired.", status=409)
    first = {"initial": stance, "stance": stance, "conviction": opinions.conviction(citizen.traits, stance)}
    row, _ = Stance.objects.get_or_create(first | {"interest": 0}, citizen=citizen, debate=debate)
    if row.stance != stance:
        rule, own = f"A stance can be set {SETTINGS_AN_HOUR} times an hour", citizen.stance_changes
        require_room(own.filter(post=None), "at", SETTINGS_AN_HOUR, timedelta(hours=1), "stance_limit", rule)
        turned = opinions.side(row.stance) != opinions.side(stance)
        own.create(debate=debate, before=row.stance, after=stance, turned=turned)
    row.stance, row.interest = stance, opinions.interest(row.interest, stance)
    row.conviction = row.conviction if conviction is None else conviction
    row.save()
    emit("debate")
    return row


def require_open(debate: Debate) -> None:
    if not debate.is_open:
        raise Refusal("debate_quiet", "That debate has gone quiet.", status=409)
