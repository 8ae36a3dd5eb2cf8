"""Whether a stimulus moves a citizen to write, and how much of its hourly cap it cares to use."""

from typing import NamedTuple

from .mood import Pad
from .numbers import clamp, round_half_up
from .traits import Traits

PRIORITIES = {"low": 0.1, "normal": 0.3, "high": 0.7, "breaking": 1.0}
FULL_REST_SECONDS = 2 * 3600

ORDINARY_THRESHOLD = 0.48
CADENCE_THRESHOLD = 0.39
ADDRESSED_THRESHOLD = 0.42
"""For a signal or a direct reply, which also finds the citizen fully rested."""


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
    traits: Traits, pad: Pad, *, priority: str, relevance: float, silent_seconds: float, turns: int = 0
) -> Urge:
    """`turns` is how long two citizens have been answering each other, which tires them."""
    return Urge(
        priority=0.22 * PRIORITIES[priority],
        relevance=0.24 * relevance,
        arousal=0.14 * (0.5 + pad.arousal),
        dominance=0.10 * (0.5 + pad.dominance),
        valence=0.08 * (0.5 + pad.valence),
        extraversion=0.08 * traits.extraversion,
        rest=0.14 * clamp(silent_seconds / FULL_REST_SECONDS),
        fatigue=0.0 - 0.04 * max(0, turns - 1),
    )


def appetite(traits: Traits, pad: Pad, cap: int) -> int:
    """Posts an hour that a citizen wants to make unasked. One slot of the cap is kept for signals."""
    share = clamp(0.2 + 0.7 * traits.extraversion + 0.2 * pad.arousal)
    return max(1, min(cap - 1, round_half_up(cap * share)))
