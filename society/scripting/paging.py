"""Lists as iterators that fetch a page at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from django.db.models import Model, QuerySet

from runtime.paging import MAX_LIMIT, Page, paginate

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")


def iterate(rows: QuerySet[Row], record: Callable[[Row], Item], order: str = "-id") -> Iterator[Item]:
    return iterate_pages(partial(paginate, rows, order), record)


def iterate_pages(fetch: Callable[..., Page[Row]], record: Callable[[Row], Item]) -> Iterator[Item]:
    """The first page is fetched at once, so that a refusal is raised by the call that earned it."""

    def onward(page: Page[Row]) -> Iterator[Item]:
        yield from map(record, page.items)
        while page.next:
            page = fetch(cursor=page.next, limit=MAX_LIMIT)
            yield from map(record, page.items)

    return onward(fetch(limit=MAX_LIMIT))
