"""Reading the cost ledger. An owner sees the calls of their own citizens and samples; staff see all."""

from datetime import timedelta
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum

from accounts.models import User
from citizens.models import ModelCall
from runtime import clock
from runtime.models import Network

from . import budgets

DAYS = 30
MOST_CITIZENS = 100


def calls_seen_by(user: User) -> QuerySet[ModelCall]:
    calls = ModelCall.objects.select_related("citizen__seed")
    return calls if user.is_staff else calls.filter(owner=user)


def by_day(user: User) -> list[dict[str, Any]]:
    return list(_totals(user, "day").order_by("-day"))


def by_citizen(user: User) -> list[dict[str, Any]]:
    """The dearest first. Samples and tests have no citizen, and share a row."""
    totals = _totals(user, handle=F("citizen__handle"), name=F("citizen__seed__name"))
    return list(totals.order_by("-money", "-read", "handle")[:MOST_CITIZENS])


def today(user: User, network: Network) -> tuple[budgets.Spend, budgets.Spend]:
    """What is used, and the limits: the network's for staff, and their own for an owner."""
    spent = budgets.spent_on(clock.real_now().date())
    if user.is_staff:
        return budgets.total(spent), budgets.network_limit(network)
    return spent.get(user.pk, budgets.Spend()), budgets.owner_limit(network)


def _totals(user: User, *fields: str, **named: F) -> QuerySet[Any]:
    recent = calls_seen_by(user).filter(day__gt=clock.real_now().date() - timedelta(days=DAYS))
    totals: QuerySet[Any] = recent.values(*fields, **named).annotate(
        calls=Count("id"),
        read=Sum("prompt_tokens"),
        written=Sum("completion_tokens"),
        money=Sum("nanodollars", default=0),
        unpriced_calls=Count("id", filter=Q(nanodollars=None)),
        estimated_calls=Count("id", filter=Q(estimated=True)),
    )
    return totals
