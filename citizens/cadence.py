"""Cadence: the least gap between a citizen's unprompted posts, as an interval or a cron expression."""

import re
from datetime import datetime, timedelta

from cronsim import CronSim, CronSimError
from django.core.exceptions import ValidationError

from runtime import clock

_PART = re.compile(
    r"(\d{1,8}(?:\.\d{1,4})?)\s*(second|sec|s|minute|min|m|hour|hr|h|day|d|week|wk|w)s?",
    re.IGNORECASE | re.ASCII,
)
_INTERVAL = re.compile(rf"{_PART.pattern}(?:[\s,]*(?:and )?{_PART.pattern}){{0,4}}", _PART.flags)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LONGEST = timedelta(days=366)


def next_due(cadence: str, after: datetime) -> datetime:
    """The earliest time for the next unprompted post. Cron expressions are read in UTC."""
    if _INTERVAL.fullmatch(cadence.strip()):
        parts = _PART.findall(cadence)
        seconds = sum(float(number) * _UNIT_SECONDS[unit[0].lower()] for number, unit in parts)
        if not 1 <= seconds <= _LONGEST.total_seconds():
            raise ValidationError("An interval is from 1 second to a year.")
        return after + timedelta(seconds=round(seconds))
    try:
        return next(CronSim(cadence, after))
    except (CronSimError, StopIteration, ValueError) as error:
        raise ValidationError(
            "Give an interval such as 30m, 1h30m or 2 weeks, or a cron line such as 0 9 * * *."
        ) from error


def first_due(cadence: str, now: datetime) -> datetime:
    """An interval has no earlier post to count from; a cron expression waits for its time."""
    return now if _INTERVAL.fullmatch(cadence.strip()) else next_due(cadence, now)


def validate_cadence(cadence: str) -> None:
    next_due(cadence, clock.now())
