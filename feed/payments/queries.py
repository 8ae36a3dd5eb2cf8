"""Payments, for their senders and staff."""

from urllib.parse import quote, urlencode

from django.db.models import Prefetch, QuerySet

from accounts.access import owns
from accounts.models import User
from feed.models import Payment, Transfer
from runtime.refusals import not_found
from runtime.solana.keys import in_sol

MOST_TRANSFERS = 20


def _with_transfers() -> QuerySet[Payment]:
    shown = Transfer.objects.order_by("-lamports", "-id")[:MOST_TRANSFERS]
    return Payment.objects.prefetch_related(Prefetch("transfers", shown, to_attr="shown"))


def transfers(payment: Payment) -> list[Transfer]:
    """Of a payment read here: those that brought most, since strangers can add any number of others."""
    return list(payment.shown)  # type: ignore[attr-defined]


def asked_of(user: User) -> QuerySet[Payment]:
    return _with_transfers().filter(sender=user)


def by_id(payment_id: int, user: User) -> Payment:
    payment = _with_transfers().filter(pk=payment_id).first()
    if payment is None or not owns(user, payment.sender_id):
        raise not_found("payment")
    return payment


def pay_link(payment: Payment) -> str:
    """A Solana Pay transfer request. It has no memo, which would be public."""
    fields = {
        "amount": in_sol(payment.lamports),
        "reference": payment.reference,
        "label": "Wunderland",
        "message": f"A {payment.tier} signal",
    }
    return f"solana:{payment.treasury}?{urlencode(fields, quote_via=quote)}"
