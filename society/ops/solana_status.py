"""How payments and anchoring stand, for admin's status page and for `doctor`."""

from typing import Any

from django.conf import settings
from django.db.models import Count, Q, Sum

from feed.models import Anchor, Payment, Transfer
from feed.provenance import anchoring
from runtime import clock, sealing
from runtime.solana import health, node

LOW_ANCHORS = 1000
"""A fee key that can pay for fewer is running low: this is a week at the default interval."""


def failing() -> int:
    return sum(health.status(work).failures >= health.PATIENCE for work in _switched_on())


def _switched_on() -> list[health.Work]:
    wanted: dict[health.Work, str] = {
        "payments": settings.SOLANA_TREASURY,
        "anchoring": settings.SOLANA_FEE_KEY,
    }
    return [work for work, setting in wanted.items() if setting]


def report() -> dict[str, Any]:
    """From the database alone."""
    return {
        "wrong_secret": "" if sealing.key_fits() else sealing.WRONG_KEY,
        "cluster": health.cluster(),
        "payments": _payments() if settings.SOLANA_TREASURY else None,
        "anchoring": _anchoring() if settings.SOLANA_FEE_KEY else None,
    }


def _payments() -> dict[str, Any]:
    waiting = Q(stimulus=None, expires_at__gte=clock.now())
    unread = Payment.objects.exclude(fault="").order_by("-id").first()
    astray = Q(lamports__gt=0) & ~Q(outcome=Transfer.Outcome.PAID)
    return {
        "treasury": settings.SOLANA_TREASURY,
        "status": health.status("payments"),
        **Payment.objects.aggregate(waiting=Count("id", filter=waiting), released=Count("stimulus")),
        "trouble": unread and f"Payment {unread.pk} could not be checked in full. {unread.fault}",
        **Transfer.objects.aggregate(received=Sum("lamports", default=0), astray=Count("id", filter=astray)),
    }


def _anchoring() -> dict[str, Any]:
    final, balance = Anchor.objects.exclude(anchored_at=None), health.last_known("fee_lamports")
    batch = anchoring.under_way()
    last = final.order_by("-last_post").first()
    affordable = anchoring.anchors_affordable(int(balance.detail)) if balance else None
    return {
        "address": str(anchoring.fee_key().pubkey()),
        "status": health.status("anchoring"),
        "balance": balance,
        "affordable": affordable,
        "low": affordable is not None and affordable < LOW_ANCHORS,
        "anchors": final.count(),
        "last": last,
        "last_link": last and node.explorer_link(last.transaction, last.cluster),
        "under_way": batch,
        "trouble": batch
        and batch.attempts > health.PATIENCE
        and f"None of {batch.attempts:,} transactions for anchor {batch.pk} has landed.",
        "unanchored": anchoring.unbatched(last).count(),
    }
