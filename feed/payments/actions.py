"""Asking for a payment, and what a transfer that names it brings about."""

import secrets
from datetime import timedelta

from base58 import b58encode
from django.conf import settings
from django.db.models import Sum

from accounts import credits
from accounts.models import CreditEntry, User
from feed.actions import signals
from feed.actions.signals import LAMPORTS_PER_CREDIT, TIERS
from feed.models import Payment, Stimulus, Transfer
from runtime import clock
from runtime.live.events import emit
from runtime.models import Network
from runtime.refusals import Refusal, forbidden
from runtime.transactions import write

from .shares import Share

Outcome = Transfer.Outcome
TIME_TO_PAY = timedelta(minutes=30)


def request_payment(
    sender: User,
    text: str,
    *,
    tier: str = "normal",
    private: bool = False,
    anonymous: bool = False,
    idempotency_key: str = "",
) -> Payment:
    """Everything that could refuse the signal is checked now, before any money moves."""
    if not settings.SOLANA_TREASURY:
        raise Refusal("no_treasury", "This network takes no SOL; signals are paid in credits.", status=409)
    order = signals.order_of(text, tier, private, anonymous, idempotency_key)
    with signals.admitted(sender, order, sender.payments.all(), lambda: _require_may_ask(sender)) as (
        earlier,
        content,
    ):
        return earlier or Payment.objects.create(
            sender=sender,
            reference=b58encode(secrets.token_bytes(32)).decode(),
            treasury=settings.SOLANA_TREASURY,
            lamports=TIERS[order.tier].price * LAMPORTS_PER_CREDIT,
            content=content,
            tier=order.tier,
            private=private,
            anonymous=anonymous,
            idempotency_key=order.key,
            fingerprint=order.fingerprint,
            expires_at=clock.now() + TIME_TO_PAY,
        )


def _require_may_ask(sender: User) -> None:
    network = Network.current()
    signals.require_open(network)
    signals.require_pace(sender.signals.all(), "sent_at", network)
    signals.require_pace(sender.payments.all(), "created_at", network)


@write()
def pay_with_credits(payment: Payment, *, by: User) -> Stimulus:
    """Send its signal without waiting for a transfer. One that comes anyway is credited."""
    payment.refresh_from_db()
    if by.pk != payment.sender_id:
        raise forbidden("Only its sender can pay for a signal.")
    if payment.stimulus is None:
        signals.require_may_send(payment.sender, TIERS[payment.tier].price)
        return _release(payment)
    return payment.stimulus


@write()
def check_soon(payment: Payment) -> None:
    Payment.objects.filter(pk=payment.pk).update(check_at=clock.now())


@write()
def receive(payment: Payment, signature: str, share: Share) -> None:
    """Credit what a finalised transaction brought, once, and release the signal if that paid for it."""
    payment = Payment.objects.get(pk=payment.pk)
    if payment.transfers.filter(signature=signature).exists():
        return
    sender, outcome = payment.sender, _outcome(payment, signature, share)
    # Less than a credit is carried over to the sender's next transfer.
    before = Transfer.objects.filter(payment__sender=sender).aggregate(sum=Sum("lamports", default=0))["sum"]
    worth = (before % LAMPORTS_PER_CREDIT + share.lamports) // LAMPORTS_PER_CREDIT
    transfer = payment.transfers.create(
        signature=signature, outcome=outcome, lamports=share.lamports, credits=worth
    )
    if worth:
        credits.record(sender, worth, CreditEntry.Reason.DEPOSIT, f"payment:{payment.pk}:{transfer.pk}")
    if outcome == Outcome.PAID:
        _release(payment)
    else:
        emit("payment", user_id=sender.pk)


def _outcome(payment: Payment, signature: str, share: Share) -> str:
    if share.failed:
        return Outcome.FAILED
    if not share.lamports:
        return Outcome.ELSEWHERE
    if payment.stimulus_id or not payment.sender.is_active:
        return Outcome.SURPLUS
    if share.lamports < payment.lamports:
        return Outcome.SHORT
    if share.referenced < payment.lamports:
        return Outcome.DETACHED
    # By the chain's clock, so that a node or a server that was down makes nobody late.
    if (share.at or clock.now()) > payment.expires_at:
        return Outcome.LATE
    if Transfer.objects.filter(signature=signature, outcome=Outcome.PAID).exists():
        return Outcome.SHARED
    return Outcome.PAID


def _release(payment: Payment) -> Stimulus:
    payment.stimulus = stimulus = signals.charge(payment.sender, payment.signal, anonymous=payment.anonymous)
    payment.save(update_fields=["stimulus"])
    emit("payment", user_id=payment.sender_id)
    return stimulus
