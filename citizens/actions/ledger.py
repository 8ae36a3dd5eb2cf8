"""Keeping the XP ledger short. No citizen's sum changes, for any reason or any day."""

from datetime import datetime
from itertools import takewhile

from citizens.models import XpEntry
from runtime import bulk
from runtime.models import Network
from runtime.transactions import write

BATCH = 5000


@write()
def merge_days(before: datetime) -> bool:
    """Leave one entry for each citizen, reason and whole day, in UTC. True if more are left to merge."""
    midnight = before.replace(hour=0, minute=0, second=0, microsecond=0)
    ahead = XpEntry.objects.filter(pk__gt=Network.current().xp_merged_to).order_by("pk")
    if (first := ahead.values_list("at", flat=True).first()) is None or first >= midnight:
        return False
    rows = ahead.values_list("at", "pk", "citizen", "reason", "amount", "times")[:BATCH]
    old = list(takewhile(lambda row: row[0] < midnight, rows))
    groups: dict[object, list[tuple[int, int, int]]] = {}
    for at, pk, citizen, reason, amount, times in old:
        groups.setdefault((citizen, reason, at.date()), []).append((amount, times, pk))
    sums, spare = [], []
    for group in groups.values():
        if len(group) > 1:
            amounts, counts, (kept, *others) = zip(*group, strict=True)
            sums.append((sum(amounts), sum(counts), "", kept))
            spare += others
    bulk.update(XpEntry, ("amount", "times", "key"), sums)
    XpEntry.objects.filter(pk__in=spare).delete()
    # A day may go on beyond the batch, so its sums are read again with the next, unless they would crowd it.
    if len(old) < BATCH or len(groups) > BATCH // 2:
        Network.objects.update(xp_merged_to=old[-1][1])
    return len(old) == BATCH
