"""The one clock. A simulation replaces it, so nothing else may ask the system for the time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta


@dataclass
class VirtualClock:
    now: datetime

    def advance(self, seconds: float) -> None:
        self.now += timedelta(seconds=seconds)


_virtual: list[VirtualClock] = []
_lead = timedelta()


def now() -> datetime:
    return _virtual[-1].now if _virtual else datetime.now(UTC) + _lead


def carry_on_from(moment: datetime) -> None:
    """For a world that was advanced into the future: its time goes on from there, and never back."""
    global _lead
    _lead = max(timedelta(), moment - real_now())


def is_virtual() -> bool:
    return bool(_virtual)


def real_now() -> datetime:
    """For what a simulation cannot speed up, such as a provider's bill."""
    return datetime.now(UTC)


def after(**span: float) -> datetime:
    return now() + timedelta(**span)


def ago(**span: float) -> datetime:
    return now() - timedelta(**span)


def seconds_until(moment: datetime) -> int:
    """Rounded up and at least 1, as a Retry-After header wants it."""
    return max(1, int((moment - now()).total_seconds()) + 1)


@contextmanager
def virtual(start: datetime) -> Iterator[VirtualClock]:
    """Stop time for the whole process; it then moves only when advanced."""
    _virtual.append(VirtualClock(start))
    try:
        yield _virtual[-1]
    finally:
        _virtual.pop()
