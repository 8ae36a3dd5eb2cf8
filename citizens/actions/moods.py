"""Storing moods, one or a batch at a time."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from citizens.models import Citizen, MoodChange
from citizens.personality import Pad, Traits, apply_delta, clamp, mood_label
from citizens.personality.numbers import require_number
from runtime import bulk, clock
from runtime.live.events import emit
from runtime.models import Network
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text


class Swing(NamedTuple):
    citizen_id: int
    traits: Traits
    pad: Pad
    cause: str
    """Empty for a swing that stays out of the public history."""


MOOD_COLUMNS = ("valence", "arousal", "dominance", "mood_at", "mood_pace")


def store_moods(swings: Sequence[Swing], network: Network) -> None:
    if not swings:
        return
    now = clock.now()
    stamp = bulk.moment(now)
    bulk.update(Citizen, MOOD_COLUMNS, [mood_row(swing, stamp, network.pace_seconds) for swing in swings])
    log_moods(swings, now)
    emit("moods", citizens=[swing.citizen_id for swing in swings])


def mood_row(swing: Swing, at: object, pace_seconds: int) -> tuple[object, ...]:
    """The values of `MOOD_COLUMNS`, and the citizen's id."""
    return *swing.pad, at, pace_seconds, swing.citizen_id


def log_moods(swings: Sequence[Swing], at: datetime) -> None:
    stamp = bulk.moment(at)
    bulk.insert(
        MoodChange,
        ("citizen_id", "valence", "arousal", "dominance", "label", "cause", "at"),
        [
            (pk, *pad, str(mood_label(pad, traits)), cause, stamp)
            for pk, traits, pad, cause in swings
            if cause
        ],
    )


@write()
def apply_mood_delta(citizen: Citizen, delta: Sequence[float], cause: str) -> Pad:
    """Move a mood by (valence, arousal, dominance), scaled by the citizen's emotionality."""
    delta = _three_numbers("delta", delta)
    citizen.refresh_from_db()
    return set_mood(citizen, apply_delta(citizen.pad, delta, citizen.traits), cause)


@write()
def set_mood(citizen: Citizen, pad: Pad, cause: str) -> Pad:
    pad = Pad(*(clamp(part, -1.0) for part in _three_numbers("mood", pad)))
    store_moods([Swing(citizen.pk, citizen.traits, pad, clean_text("cause", cause, 200))], Network.current())
    citizen.refresh_from_db()
    return pad


def _three_numbers(field: str, given: Sequence[float]) -> Pad:
    try:
        return Pad(*(require_number(name, value) for name, value in zip(Pad._fields, given, strict=True)))
    except ValueError as error:
        raise InvalidField(field, "give three numbers: valence, arousal and dominance.") from error
