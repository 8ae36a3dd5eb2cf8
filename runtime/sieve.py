"""Paging a list that is filtered by one index and ordered by another, at a cost that its length does not set.

What few rows pass is best found through the filter, and sorted. What many pass is best found by reading down
the order. No planner knows which is the case, so both are tried, each a little further at a time.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple

from django.db.models import QuerySet

from .paging import DEFAULT_LIMIT, Page, Row, paginate

REACHES = (200, 800, 3200, 12_800)
"""How far down the order each try reads."""
SORTED_FOR_ONE_READ = 10


class Way(NamedTuple):
    """One filter that an index answers."""

    passes_more_than: Callable[[int], bool]
    rows: QuerySet[Any]
    """The whole list, found through that index."""

    @classmethod
    def through(cls, passing: QuerySet[Any], rows: QuerySet[Any]) -> "Way":
        """`passing` has that filter alone."""
        return cls(lambda count: passing[count:].exists(), rows.filter(pk__in=passing.values("pk")))


@dataclass(frozen=True)
class Sieve(Generic[Row]):
    rows: QuerySet[Any]
    """The list, with no joins, and filters that are cheap to test on one row."""
    shown: QuerySet[Row]
    """Loads the rows of a page."""
    ranking: QuerySet[Any]
    """These rows and others, as an index holds them in the order asked for."""
    ways: Sequence[Way]
    likeliest: QuerySet[Any] | None = None
    """As for `paginate`."""

    def without(self, ids: QuerySet[Any, Any]) -> "Sieve[Row]":
        return replace(
            self,
            rows=self.rows.exclude(pk__in=ids),
            ways=[way._replace(rows=way.rows.exclude(pk__in=ids)) for way in self.ways],
            likeliest=None if self.likeliest is None else self.likeliest.exclude(pk__in=ids),
        )

    def page(self, order: str = "-id", *, cursor: str | None = None, limit: int = DEFAULT_LIMIT) -> Page[Row]:
        """As `paginate`, for a descending order."""
        for rows in self._attempts(order):
            bare = rows.values_list("pk", order.lstrip("-"), named=True)
            if (found := paginate(bare, order, cursor=cursor, limit=limit)).next:
                break
        ids = [row.pk for row in found.items]
        loaded = {row.pk: row for row in self.shown.filter(pk__in=ids)}
        return Page([loaded[pk] for pk in ids if pk in loaded], found.next)

    def _attempts(self, order: str) -> Iterator[QuerySet[Any]]:
        """Heads of the list, from which a full page is the right page, and last the whole of it."""
        if self.likeliest is not None:
            yield self.likeliest
        for reach in REACHES if self.ways else ():
            for way in self.ways:
                if not way.passes_more_than(SORTED_FOR_ONE_READ * reach):
                    yield way.rows
                    return
            yield self.rows.filter(pk__in=self.ranking.order_by(order, "-id").values("pk")[:reach])
        yield self.ways[0].rows if self.ways else self.rows
