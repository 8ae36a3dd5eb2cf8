"""Reading the cost ledger. An owner sees the calls of their own citizens and samples; staff see all."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from itertools import takewhile
from operator import itemgetter
from typing import Any

from django.db.models import Count, Max, Q, QuerySet, Sum

from accounts.models import User
from citizens.models import CallTotal, ModelCall
from runtime import clock
from runtime.models import Network
from runtime.transactions import snapshot, write

from . import budgets

DAYS = 30
MOST_CITIZENS = 100
BATCH = 5000
_SUMS = {
    "calls": Count("id"),
    "read": Sum("prompt_tokens"),
    "written": Sum("completion_tokens"),
    "money": Sum("nanodollars", default=0),
    "unpriced_calls": Count("id", filter=Q(nanodollars=None)),
    "estimated_calls": Count("id", filter=Q(estimated=True)),
}


def calls_seen_by(user: User) -> QuerySet[ModelCall]:
    calls = ModelCall.objects.select_related("citizen__seed")
    return calls if user.is_staff else calls.filter(owner=user)


def by_day(user: User) -> list[dict[str, Any]]:
    return sorted(_totals(user, day="day"), key=itemgetter("day"), reverse=True)


def by_citizen(user: User) -> list[dict[str, Any]]:
    """The dearest first. Samples and tests have no citizen, and share a row."""
    totals = _totals(user, handle="citizen__handle", name="citizen__seed__name")
    return sorted(totals, key=lambda row: (-row["money"], -row["read"], row["handle"] or ""))[:MOST_CITIZENS]


def today(user: User, network: Network) -> tuple[budgets.Spend, budgets.Spend]:
    """What is used, and the limits: the network's for staff, and their own for an owner."""
    spent = budgets.spent_on(clock.real_now().date())
    if user.is_staff:
        return budgets.total(spent), budgets.network_limit(network)
    return spent.get(user.pk, budgets.Spend()), budgets.owner_limit(network)


@write()
def sum_up() -> bool:
    """Add calls that are long over to the daily totals, and say whether more are left."""
    CallTotal.objects.filter(day__lt=_first_day()).delete()
    ahead = ModelCall.objects.filter(pk__gt=_last_summed()).order_by("pk").values_list("pk", "at", "day")
    settled = clock.ago(hours=1)
    over = list(takewhile(lambda call: call[1] < settled, ahead.filter(day__gte=_first_day())[:BATCH]))
    if not over:
        return False
    held = CallTotal.objects.filter(day__in={day for _, _, day in over})
    totals = {(each.day, each.citizen_id, each.owner_id): each for each in held}
    calls = ModelCall.objects.filter(pk__range=(over[0][0], last := over[-1][0]))
    rows: QuerySet[Any] = calls.values("day", "citizen_id", "owner_id").annotate(**_SUMS)
    for row in rows:
        key = {name: row.pop(name) for name in ("day", "citizen_id", "owner_id")}
        total = totals.get(tuple(key.values())) or CallTotal(**key)
        for name, amount in row.items():
            setattr(total, name, getattr(total, name) + amount)
        total.last_call = last
        total.save()
    return len(over) == BATCH


def _first_day() -> date:
    return clock.real_now().date() - timedelta(days=DAYS - 1)


def _last_summed() -> int:
    return int(CallTotal.objects.aggregate(id=Max("last_call", default=0))["id"])


def _totals(user: User, **fields: str) -> list[dict[str, Any]]:
    """What is summed up already, and the calls since."""
    wanted = Q(day__gte=_first_day()) & (Q() if user.is_staff else Q(owner=user))
    sums: list[Any] = [Sum(name) for name in _SUMS]
    with snapshot():
        since = ModelCall.objects.filter(pk__gt=_last_summed()).values("pk")
        recent = ModelCall.objects.filter(wanted, pk__in=since).values_list(*fields.values())
        earlier = CallTotal.objects.filter(wanted).values_list(*fields.values())
        rows = [*recent.annotate(**_SUMS), *earlier.annotate(*sums)]
    totals = defaultdict[tuple[Any, ...], Counter[str]](Counter)
    for row in rows:
        totals[row[: len(fields)]].update(dict(zip(_SUMS, map(int, row[len(fields) :]), strict=True)))
    return [dict(zip(fields, key, strict=True)) | found for key, found in totals.items()]
