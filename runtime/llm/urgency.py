"""Who is waiting for the calls that this thread makes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum


class Urgency(IntEnum):
    ORDINARY = 0
    NEWCOMER = 1
    """A citizen's first post."""
    PERSON = 2
    """A signal, a chat, a sample or a rehearsal."""


_urgency = ContextVar("urgency", default=Urgency.ORDINARY)


def now() -> Urgency:
    return _urgency.get()


@contextmanager
def of(urgency: Urgency) -> Iterator[None]:
    before = _urgency.set(urgency)
    try:
        yield
    finally:
        _urgency.reset(before)
