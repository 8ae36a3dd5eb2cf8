"""How many rows a long table has, without counting them all each time."""

from typing import Any

from django.db import connection
from django.db.models import QuerySet

from . import fragments

RECOUNT_SECONDS = 600


def total(name: str, rows: QuerySet[Any]) -> int:
    """For rows whose filter never changes its answer. Ids become visible in order, so only new ones are read.

    Removing a table's oldest rows shows at once, and removing others within `RECOUNT_SECONDS`.
    """
    ids = rows.model._default_manager.values_list("pk", flat=True)
    version, last = (connection.settings_dict["NAME"], ids.first()), ids.last() or 0
    known = fragments.kept(("total", name), version, RECOUNT_SECONDS, lambda: [(0, 0)])
    upto, count = known[0] if known[0][0] <= last else (0, 0)
    if upto < last:
        count += rows.filter(pk__gt=upto, pk__lte=last).count()
    known[0] = last, count
    return int(count)
