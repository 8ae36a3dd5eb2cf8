"""Sliding-window limits, counted from the rows that the limited action leaves behind."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from . import clock
from .refusals import Refusal


def next_opening(rows: QuerySet[Any], field: str, limit: int, window: timedelta) -> datetime | None:
    """When one more row will fit in the window, or None if it fits now."""
    if limit < 1:
        return clock.now() + window
    recent = rows.filter(**{f"{field}__gte": clock.now() - window}).order_by(f"-{field}")
    blocking: datetime | None = recent.values_list(field, flat=True)[limit - 1 : limit].first()
    return blocking and blocking + window + timedelta(seconds=1)


def require_room(
    rows: QuerySet[Any], field: str, limit: int, window: timedelta, code: str, rule: str
) -> None:
    if opening := next_opening(rows, field, limit, window):
        wait = clock.seconds_until(opening)
        when = f"{wait} seconds" if wait < 120 else f"{wait // 60 + 1} minutes"
        raise Refusal(code, f"{rule}; try again in {when}.", retry_after=wait)
