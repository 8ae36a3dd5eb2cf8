"""Setting aside a citizen whose stored values cannot be used, so that it harms only itself.

It is paused, with a note for staff, which goes when it is resumed.
"""

import logging
import struct
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from runtime import bulk
from runtime.live.events import emit
from runtime.models import Status
from runtime.transactions import write

from . import circles, queries
from .models import Citizen
from .personality import TRAIT_NAMES, Level, Pad

logger = logging.getLogger(__name__)

_PART = "citizen:"
_TIMES = ("mood_at", "created_at", "next_session_at", "cadence_due_at", "rested_at", "last_chosen_at")


def _between(low: float, high: float) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, int | float) and low <= value <= high


_SOUND: dict[str, Callable[[Any], bool]] = {
    "topics": lambda value: isinstance(value, list) and all(isinstance(topic, str) for topic in value),
    **dict.fromkeys(Pad._fields, _between(-1, 1)),
    **dict.fromkeys(_TIMES, lambda value: isinstance(value, datetime)),
    **dict.fromkeys(("mood_pace", "max_posts_per_hour"), _between(1, 2**31)),
    **dict.fromkeys(("xp", "xp_multiplier"), _between(0, 2**63)),
    "level": _between(min(Level), max(Level)),
    **dict.fromkeys(TRAIT_NAMES, _between(0, 1)),
}


def unusable(citizen: Citizen) -> list[str]:
    """Of the fields that were loaded, its seed's included."""
    held = vars(citizen.seed) | vars(citizen)
    return [name for name, is_sound in _SOUND.items() if name in held and not is_sound(held[name])]


def examine(citizen_ids: Collection[int]) -> Iterator[tuple[Citizen, list[str]]]:
    """Each, with the names of what cannot be used of it."""
    packed = circles.packed(citizen_ids)
    for citizen in queries.citizens().filter(pk__in=citizen_ids).order_by("pk"):
        faults = unusable(citizen)
        if fails(circles.unpack, packed.get(citizen.pk, b"")):
            faults.append("ties")
        if citizen.evolves and fails(lambda c: sum(sum(part) for part in queries.growth_of(c)[:2]), citizen):
            faults.append("evolution")
        yield citizen, faults


def fails(read: Callable[[Any], object], stored: object) -> bool:
    try:
        read(stored)
    except (TypeError, ValueError, struct.error):
        return True
    return False


@write()
def set_aside(citizen: Citizen, faults: list[str]) -> None:
    detail = f"What is stored for its {', '.join(faults).replace('_', ' ')} cannot be used."
    logger.error("%s is set aside. %s", citizen, detail)
    Citizen.objects.filter(pk=citizen.pk, state=Citizen.State.ACTIVE).update(state=Citizen.State.PAUSED)
    Status(part=f"{_PART}{citizen.pk}", state=Status.State.FAILED, detail=detail).save()
    emit("moods", citizens=[citizen.pk])


def sound(citizens: list[Citizen]) -> list[Citizen]:
    """The others are set aside."""
    kept = []
    for citizen in citizens:
        if faults := unusable(citizen):
            set_aside(citizen, faults)
        else:
            kept.append(citizen)
    return kept


def notes() -> dict[int, str]:
    """By the id of each citizen that is set aside."""
    rows = bulk.select("SELECT part, detail FROM runtime_status WHERE part LIKE %s", f"{_PART}%")
    return {int(part.removeprefix(_PART)): detail for part, detail in rows}


def clear_note(citizen: Citizen) -> None:
    Status.objects.filter(part=f"{_PART}{citizen.pk}").delete()


class Aside(NamedTuple):
    id: int
    handle: str
    detail: str


def listed() -> list[Aside]:
    noted = notes()
    handles = Citizen.objects.filter(pk__in=noted).order_by("handle").values_list("pk", "handle")
    return [Aside(pk, handle, noted[pk]) for pk, handle in handles]
