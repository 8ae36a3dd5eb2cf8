"""Cadence: the least gap between a citizen's unprompted posts, as an interval or a cron expression."""

import re
from datetime import datetime, timedelta

from cronsim import CronSim, CronSimError
from django.core.exceptions import ValidationError

from runtime import clock

_INTERVAL = re.compile(r"(\d{1,8})\s*(s|sec|second|m|min|minute|h|hr|hour|d|day)s?", re.IGNORECASE | re.ASCII)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_LONGEST = timedelta(days=366)


def next_due(cadence: str, after: datetime) -> datetime:
    """The earliest time for the next unprompted post. Cron expressions are read in UTC."""
    if interval := _INTERVAL.fullmatch(cadence.strip()):
        gap = timedelta(seconds=int(interval[1]) * _UNIT_SECONDS[interval[2][0].lower()])
        if not timedelta() < gap <= _LONGEST:
            raise ValidationError("An interval is from 1 second to a year.")
        return after + gap
    try:
        return next(CronSim(cadence, after))
    except (CronSimError, StopIteration, ValueError) as error:
        raise ValidationError(
            "Give an interval such as 30m or 6h, or a cron line such as 0 9 * * *."
        ) from error


def first_due(cadence: str, now: datetime) -> datetime:
    """An interval has no earlier post to count from; a cron expression waits for its time."""
    return now if _INTERVAL.fullmatch(cadence.strip()) else next_due(cadence, now)


def validate_cadence(cadence: str) -> None:
    next_due(cadence, clock.now())
