"""Whether a stimulus moves a citizen to write, and how much of its hourly cap it cares to use."""

from typing import NamedTuple

from .mood import Pad
from .numbers import clamp, round_half_up
from .traits import Traits

PRIORITIES = {"low": 0.1, "normal": 0.3, "high": 0.7, "breaking": 1.0}
FULL_REST_SECONDS = 2 * 3600

ORDINARY_THRESHOLD = 0.43
CADENCE_THRESHOLD = 0.45
ADDRESSED_THRESHOLD = 0.42
"""For a signal or a direct reply, which also finds the citizen fully rested."""
TURN_FATIGUE = 0.04
DEPTH_FATIGUE = 0.01


class Urge(NamedTuple):
    """The weighted parts of an urge; their sum is what meets a threshold."""

    priority: float
    relevance: float
    arousal: float
    dominance: float
    valence: float
    extraversion: float
    rest: float
    fatigue: float = 0.0

    @property
    def total(self) -> float:
        return sum(self)


def urge(
    traits: Traits,
    pad: Pad,
    *,
    priority: str,
    relevance: float,
    silent_seconds: float,
    turns: int = 0,
    depth: int = 0,
) -> Urge:
    """Two things tire a citizen: `turns`, how long it and another have been answering each other, and
    `depth`, how far down its thread the post to be answered lies.
    """
    return Urge(
        priority=0.22 * PRIORITIES[priority],
        relevance=0.24 * relevance,
        arousal=0.14 * (0.5 + pad.arousal),
        dominance=0.10 * (0.5 + pad.dominance),
        valence=0.08 * (0.5 + pad.valence),
        extraversion=0.08 * traits.extraversion,
        rest=0.14 * clamp(silent_seconds / FULL_REST_SECONDS),
        fatigue=0.0 - TURN_FATIGUE * max(0, turns - 1) - DEPTH_FATIGUE * max(0, depth - 1),
    )


def appetite(traits: Traits, pad: Pad, cap: int) -> int:
    """Posts an hour that a citizen wants to make unasked. One slot of the cap is kept for signals."""
    share = clamp(0.2 + 0.7 * traits.extraversion + 0.2 * pad.arousal)
    return max(1, min(cap - 1, round_half_up(cap * share)))
