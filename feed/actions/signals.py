"""Paying for a signal, and getting the price back."""

import hashlib
import json
import re
from datetime import timedelta
from typing import NamedTuple

from accounts import credits
from accounts.models import CreditEntry, User
from citizens.inference.outlook import Outlook, refusal_for
from feed.classifier import classify
from feed.models import Signal, Stimulus
from feed.news.item import NewsItem
from feed.news.webpage import read_page
from runtime import jobs
from runtime.live.events import publish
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
_ONLY_A_URL = re.compile(r"https?://\S+", re.IGNORECASE)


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
    text = clean_text("text", text, MAX_SIGNAL_LENGTH)
    key = clean_text("idempotency_key", idempotency_key, 200, required=False)
    if (tier := tier.strip().lower()) not in TIERS:
        raise InvalidField("tier", f"choose one of {', '.join(TIERS)}.")
    fingerprint = hashlib.sha256(json.dumps([text, tier, private, anonymous]).encode()).hexdigest()
    page = None
    if _ONLY_A_URL.fullmatch(text) and not _sent_before(sender, key, fingerprint):
        _require_may_send(sender, TIERS[tier].price)
        page = read_page(text)
    verdict = classify(f"{page.title}\n{page.summary}" if page else text)
    with write():
        if earlier := _sent_before(sender, key, fingerprint):
            return earlier
        if verdict.malicious:
            problem = (
                f"{'that page' if page else 'this'} was refused, because {verdict.why}. Nothing was charged."
            )
            raise InvalidField("text", problem, code="malicious_input")
        _require_may_send(sender, TIERS[tier].price)
        stimulus = _stimulus(text, page, tier, private)
        stimulus.readers.add(sender)
        credits.record(sender, -TIERS[tier].price, CreditEntry.Reason.SIGNAL, f"stimulus:{stimulus.pk}")
        Signal.objects.create(
            stimulus=stimulus,
            sender=sender,
            anonymous=anonymous,
            free=_pays_with_free_credits(sender),
            idempotency_key=key,
            fingerprint=fingerprint,
            **TIERS[tier]._asdict(),
        )
        announce(stimulus)
        jobs.enqueue("society.advance_signal", signal=stimulus.pk)
    return stimulus


@write()
def refund(signal: Signal, reason: str) -> None:
    """Only a signal with no response is refunded, and only once."""
    signal.refresh_from_db()
    if signal.state == Signal.State.OPEN:
        signal.state, signal.refund_reason = Signal.State.REFUNDED, reason
        signal.save(update_fields=["state", "refund_reason"])
        credits.record(signal.sender, signal.price, CreditEntry.Reason.REFUND, f"stimulus:{signal.pk}")
        announce(signal.stimulus)


def announce(stimulus: Stimulus) -> None:
    """Tell the pages that may see a stimulus that it is new or has moved on."""
    for user_id in stimulus.readers.values_list("pk", flat=True) if stimulus.private else [None]:
        publish("stimulus", user_id=user_id, stimulus=stimulus.pk)


def why_closed(network: Network) -> Refusal | None:
    """What would stop anyone's signal now."""
    if network.paused:
        return Refusal("network_paused", "The network is paused, so nobody could answer.", status=503)
    if hindrance := Outlook(network).hindrance_to_all():
        return refusal_for(hindrance, "nobody could answer")
    return None


def _require_may_send(sender: User, price: int) -> None:
    network = Network.current()
    if closed := why_closed(network):
        raise closed
    credits.require_balance(sender, price)
    for limit, window, unit in (
        (network.signals_per_minute, timedelta(minutes=1), "a minute"),
        (network.signals_per_hour, timedelta(hours=1), "an hour"),
    ):
        rule = f"You can send {limit} signals {unit}"
        require_room(sender.signals.all(), "sent_at", limit, window, "signal_rate_limit", rule)
    if _pays_with_free_credits(sender):
        free, rule = Signal.objects.filter(free=True), "Today's signals paid with free credits are used up"
        require_room(
            free, "sent_at", network.free_signals_per_day, timedelta(days=1), "free_signal_cap", rule
        )


def _pays_with_free_credits(sender: User) -> bool:
    return not sender.is_staff and not sender.credit_entries.filter(reason=CreditEntry.Reason.GRANT).exists()


def _sent_before(sender: User, key: str, fingerprint: str) -> Stimulus | None:
    earlier = sender.signals.filter(idempotency_key=key).first() if key else None
    if earlier and earlier.fingerprint != fingerprint:
        raise Refusal("idempotency_conflict", "That key was already used for a different signal.", status=409)
    return earlier.stimulus if earlier else None


def _stimulus(text: str, page: NewsItem | None, tier: str, private: bool) -> Stimulus:
    content = {"title": page.title, "body": page.summary, "url": page.link} if page else {"body": text}
    return Stimulus.objects.create(kind=Stimulus.Kind.SIGNAL, priority=tier, private=private, **content)
