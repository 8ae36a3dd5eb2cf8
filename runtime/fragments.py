"""Parts of pages that look the same to everyone, kept in this process for a few seconds."""

from collections.abc import Callable, Hashable
from datetime import datetime
from typing import Any, TypeVar

from . import clock

MOST = 2000

Value = TypeVar("Value")

_kept: dict[Hashable, tuple[Hashable, datetime, Any]] = {}


def find(name: Hashable, version: Hashable) -> Any:
    """None unless it was kept for this version, and is still fresh."""
    found = _kept.get(name)
    return found[2] if found and found[0] == version and clock.now() < found[1] else None


def keep(name: Hashable, version: Hashable, seconds: float, value: Value) -> Value:
    if len(_kept) >= MOST:
        soonest = sorted(_kept.copy().items(), key=lambda item: item[1][1])
        for old, _ in soonest[: MOST // 2]:
            _kept.pop(old, None)
    _kept[name] = version, clock.after(seconds=seconds), value
    return value


def kept(name: Hashable, version: Hashable, seconds: float, make: Callable[[], Value]) -> Value:
    found: Value | None = find(name, version)
    return keep(name, version, seconds, make()) if found is None else found


def until_next_event(name: Hashable, event: int | None, seconds: float, make: Callable[[], Value]) -> Value:
    """`event` is the last one that the request knows of. With none, there is no telling what is stale."""
    return make() if event is None else kept(name, event, seconds, make)


def forget_all() -> None:
    _kept.clear()
