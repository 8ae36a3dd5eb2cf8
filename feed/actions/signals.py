"""Paying for a signal, and getting the price back."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import NamedTuple, TypeVar

from django.db.models import QuerySet, Sum

from accounts import credits, throttle
from accounts.models import CreditEntry, User
from citizens.inference.availability import Availability, refusal_for
from citizens.queries import outsiders
from feed import search
from feed.classifier import classify
from feed.models import Payment, Signal, Stimulus
from feed.news.webpage import read_page
from runtime import hooks
from runtime.live.events import emit
from runtime.llm.current import NO_MODEL
from runtime.models import Network
from runtime.rates import require_room
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text


class Tier(NamedTuple):
    price: int
    sought: int


TIERS = {"low": Tier(15, 1), "normal": Tier(25, 1), "high": Tier(35, 2), "breaking": Tier(45, 4)}
LAMPORTS_PER_CREDIT = 1_000_000
MAX_SIGNAL_LENGTH = 2000
SPARE_PAGES = 20
"""How many more pages than signals a user may have fetched in an hour: a refused one costs nothing."""
_ONLY_A_URL = re.compile(r"https?://\S+", re.IGNORECASE)

Made = TypeVar("Made", Signal, Payment)


class Order(NamedTuple):
    """A signal as its sender asked for it, cleaned."""

    text: str
    tier: str
    key: str
    fingerprint: str


def order_of(text: str, tier: str, private: bool, anonymous: bool, idempotency_key: str) -> Order:
    text = clean_text("text", text, MAX_SIGNAL_LENGTH)
    key = clean_text("idempotency_key", idempotency_key, 200, required=False)
    if (tier := tier.strip().lower()) not in TIERS:
        raise InvalidField("tier", f"choose one of {', '.join(TIERS)}.")
    fingerprint = hashlib.sha256(json.dumps([text, tier, private, anonymous]).encode()).hexdigest()
    return Order(text, tier, key, fingerprint)


def send_signal(
    sender: User,
    text: str,
    *,
    tier: str = "normal",
    private: bool = False,
    anonymous: bool = False,
    idempotency_key: str = "",
) -> Stimulus:
    """Charge for a signal and start looking for citizens to answer it. A text that is one URL is fetched."""
    order = order_of(text, tier, private, anonymous, idempotency_key)
    may_send = partial(require_may_send, sender, TIERS[order.tier].price)
    with admitted(sender, order, sender.signals.all(), may_send) as (earlier, content):
        if earlier:
            return earlier.stimulus
        stimulus = Stimulus(kind=Stimulus.Kind.SIGNAL, priority=order.tier, private=private, **content)
        return charge(
            sender, stimulus, anonymous=anonymous, idempotency_key=order.key, fingerprint=order.fingerprint
        )


@contextmanager
def admitted(
    sender: User, order: Order, made: QuerySet[Made], require_allowed: Callable[[], None]
) -> Iterator[tuple[Made | None, dict[str, str]]]:
    """Read and screen an order, then open a `write()` for it.

    Gives the row of `made` that the same order made before, if any, and the fields of its stimulus.
    """
    page = None
    if _ONLY_A_URL.fullmatch(order.text) and not _made_before(order, made):
        require_allowed()
        limit = Network.current().signals_per_hour + SPARE_PAGES
        rule = f"You can have {limit} links read an hour, counting those that are refused"
        throttle.count("pages", str(sender.pk), limit=limit, rule=rule, code="signal_rate_limit")
        page = read_page(order.text)
    verdict = classify(f"{page.title}\n{page.summary}" if page else order.text)
    with write():
        if not (earlier := _made_before(order, made)):
            if verdict.malicious:
                problem = f"{'that page' if page else 'this'} was refused, because {verdict.why}."
                raise InvalidField("text", f"{problem} Nothing was charged.", code="malicious_input")
            require_allowed()
        yield (
            earlier,
            {"title": page.title, "body": page.summary, "url": page.link} if page else {"body": order.text},
        )


@write()
def charge(sender: User, stimulus: Stimulus, **details: object) -> Stimulus:
    """Store a stimulus that was admitted, take its price, and send it on. `details` set Signal fields."""
    tier = TIERS[stimulus.priority]
    stimulus.save()
    search.index(stimulus)
    stimulus.readers.add(sender)
    credits.record(sender, -tier.price, CreditEntry.Reason.SIGNAL, f"stimulus:{stimulus.pk}")
    free = _pays_with_free_credits(sender, tier.price)
    Signal.objects.create(stimulus=stimulus, sender=sender, free=free, **tier._asdict(), **details)
    emit_stimulus(stimulus)
    hooks.advance_signal(signal=stimulus.pk)
    return stimulus


@write()
def refund(signal: Signal, reason: str) -> None:
    """Only a signal with no response is refunded, and only once."""
    signal.refresh_from_db()
    if signal.state == Signal.State.OPEN:
        signal.state, signal.refund_reason = Signal.State.REFUNDED, reason
        signal.save(update_fields=["state", "refund_reason"])
        credits.record(signal.sender, signal.price, CreditEntry.Reason.REFUND, f"stimulus:{signal.pk}")
        emit_stimulus(signal.stimulus)


def emit_stimulus(stimulus: Stimulus) -> None:
    """Tell the pages that may see a stimulus that it is new or has moved on."""
    for user_id in stimulus.readers.values_list("pk", flat=True) if stimulus.private else [None]:
        emit("stimulus", user_id=user_id, stimulus=stimulus.pk)


def why_closed(network: Network) -> Refusal | None:
    """What would stop anyone's signal now."""
    if network.paused:
        return Refusal("network_paused", "The network is paused, so nobody could answer.", status=503)
    hindrance = Availability(network).hindrance_to_all()
    listening = outsiders().filter(accept_tips=True, agent__digest__isnull=False)
    door_open = network.outside_agents != Network.OutsideAgents.CLOSED
    if hindrance and not (hindrance == NO_MODEL and door_open and listening.exists()):
        return refusal_for(hindrance, "nobody could answer")
    return None


def require_open(network: Network) -> None:
    if closed := why_closed(network):
        raise closed


def require_pace(made: QuerySet[Made], field: str, network: Network) -> None:
    for limit, window, unit in (
        (network.signals_per_minute, timedelta(minutes=1), "a minute"),
        (network.signals_per_hour, timedelta(hours=1), "an hour"),
    ):
        require_room(made, field, limit, window, "signal_rate_limit", f"You can send {limit} signals {unit}")


def require_may_send(sender: User, price: int) -> None:
    network = Network.current()
    require_open(network)
    credits.require_balance(sender, price)
    require_pace(sender.signals.all(), "sent_at", network)
    if _pays_with_free_credits(sender, price):
        free, rule = Signal.objects.filter(free=True), "Today's signals paid with free credits are used up"
        require_room(
            free, "sent_at", network.free_signals_per_day, timedelta(days=1), "free_signal_cap", rule
        )


def _pays_with_free_credits(sender: User, price: int) -> bool:
    """Credits bought with SOL are spent first, and buy no exemption for the welcome ones."""
    entries = sender.credit_entries
    if sender.is_staff or credits.holds_a_grant(sender):
        return False
    bought = entries.filter(reason=CreditEntry.Reason.DEPOSIT).aggregate(sum=Sum("amount", default=0))["sum"]
    paid = sender.signals.filter(free=False).exclude(state=Signal.State.REFUNDED)
    return bool(bought - paid.aggregate(sum=Sum("price", default=0))["sum"] < price)


def _made_before(order: Order, made: QuerySet[Made]) -> Made | None:
    earlier = made.filter(idempotency_key=order.key).first() if order.key else None
    if earlier and earlier.fingerprint != order.fingerprint:
        raise Refusal("idempotency_conflict", "That key was already used for a different signal.", status=409)
    return earlier
