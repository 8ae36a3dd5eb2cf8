"""Cursor paging. A cursor holds the last row's sort values, so rows that arrive meanwhile shift nothing."""

import base64
import json
import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from django.db.models import Model, QuerySet

from .refusals import Refusal

Row = TypeVar("Row", bound=Model)

DEFAULT_LIMIT = 25
MAX_LIMIT = 100


@dataclass(frozen=True)
class Page(Generic[Row]):
    items: list[Row]
    next: str | None


class Place(NamedTuple):
    """What a cursor holds."""

    order: str
    value: float
    id: int
    as_of: int | None = None
    """For a list whose values change: which moment they are from."""

    @property
    def cursor(self) -> str:
        token = json.dumps(self[:3] if self.as_of is None else self, separators=(",", ":"))
        return base64.urlsafe_b64encode(token.encode()).decode().rstrip("=")

    @classmethod
    def read(cls, cursor: str, order: str) -> "Place":
        with suppress(ValueError, TypeError, OverflowError):
            place = cls(*json.loads(base64.urlsafe_b64decode(cursor[:200] + "==")))
            ids = [place.id] if place.as_of is None else [place.id, place.as_of]
            sound = math.isfinite(place.value) and all(type(n) is int and 0 <= n < 2**63 for n in ids)
            if sound and place.order == order and place.id:
                return place
        raise Refusal(
            "bad_cursor", "That cursor does not belong to this list; start again from the first page."
        )


def paginate(
    rows: QuerySet[Row],
    order: str = "-id",
    *,
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
    likeliest: QuerySet[Row] | None = None,
) -> Page[Row]:
    """One page of `rows` by a numeric field, such as "-hot". Ties go by id, in the same direction.

    `likeliest` is the head of `rows` in that order. A full page from it is the right page, and costs the same
    however long the rest is.
    """
    if likeliest is not None and (page := paginate(likeliest, order, cursor=cursor, limit=limit)).next:
        return page
    _require_limit(limit)
    field = order.lstrip("-")
    sign, onward, back = ("-", "lte", "gte") if order.startswith("-") else ("", "gte", "lte")
    if cursor:
        _, value, last_id, _ = Place.read(cursor, order)
        rows = rows.filter(**{f"{field}__{onward}": value}).exclude(**{field: value, f"id__{back}": last_id})
    items = list(rows.order_by(*dict.fromkeys([order, f"{sign}id"]))[: limit + 1])
    if len(items) <= limit:
        return Page(items, None)
    last = items[limit - 1]
    return Page(items[:limit], Place(order, getattr(last, field), last.pk).cursor)


def slice_page(rows: list[Row], *, cursor: str | None = None, limit: int = DEFAULT_LIMIT) -> Page[Row]:
    """One page of a short list that is already in order. The cursor is the last row's id."""
    _require_limit(limit)
    ids = [str(row.pk) for row in rows]
    if cursor and cursor not in ids:
        raise Refusal("bad_cursor", "That cursor does not belong to this list.")
    start = ids.index(cursor) + 1 if cursor else 0
    return Page(rows[start : start + limit], ids[start + limit - 1] if len(ids) > start + limit else None)


def _require_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise Refusal("bad_limit", f"The limit must be from 1 to {MAX_LIMIT}.")
