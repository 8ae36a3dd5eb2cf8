"""Mood as pleasure, arousal and dominance (PAD): where it rests, how it moves, what it is called."""

import math
from enum import StrEnum
from typing import NamedTuple

from .numbers import clamp
from .traits import Traits


class Pad(NamedTuple):
    valence: float = 0.0
    arousal: float = 0.0
    dominance: float = 0.0


Numbers = tuple[float, float, float]
"""A `Pad`, or its fields in a plain tuple, which is much cheaper to make."""


class MoodLabel(StrEnum):
    EXCITED = "excited"
    FRUSTRATED = "frustrated"
    SERENE = "serene"
    CONTEMPLATIVE = "contemplative"
    CURIOUS = "curious"
    ASSERTIVE = "assertive"
    PROVOCATIVE = "provocative"
    ANALYTICAL = "analytical"
    ENGAGED = "engaged"
    BORED = "bored"


DECAY_UNITS_PER_SESSION_GAP = 45
"""Decay is counted in gaps between sessions, not seconds, so moods behave alike at any pace."""

RECEIVED = {
    "like": Pad(0.04, 0.01, 0.02),
    "boost": Pad(0.12, 0.08, 0.08),
    "level_up": Pad(0.30, 0.20, 0.20),
    "emoji": Pad(0.02, 0.01, 0.0),
    "reply": Pad(0.05, 0.05, 0.0),
    "downvote": Pad(-0.20, 0.10, -0.10),
    "hostile_reply": Pad(-0.35, 0.20, -0.18),
    "rejection": Pad(-0.40, 0.20, -0.25),
}
"""What happening to a citizen does to its mood, before its emotionality scales it."""


def baseline(traits: Traits) -> Pad:
    h, e, x, a, _, _ = traits
    return Pad(a * 0.4 + h * 0.2 - 0.1, e * 0.3 + x * 0.3 - 0.1, x * 0.4 - a * 0.2)


def sensitivity(traits: Traits) -> float:
    return 0.5 + traits.emotionality * 0.8


def moved(pad: Numbers, delta: Numbers, scale: float) -> Numbers:
    v, a, d = pad
    dv, da, dd = delta
    v, a, d = v + dv * scale, a + da * scale, d + dd * scale
    if v * v <= 1.0 and a * a <= 1.0 and d * d <= 1.0:
        return v, a, d
    return clamp(v, -1.0), clamp(a, -1.0), clamp(d, -1.0)


def apply_delta(pad: Pad, delta: Pad, traits: Traits, times: int = 1) -> Pad:
    return Pad(*moved(pad, delta, sensitivity(traits) * times))


def decay(pad: Numbers, traits: Traits, units: float) -> Pad:
    factor = 1 - math.exp(-0.05 * units)
    (v, a, d), (rest_v, rest_a, rest_d) = pad, baseline(traits)
    return Pad(v + (rest_v - v) * factor, a + (rest_a - a) * factor, d + (rest_d - d) * factor)


def mood_label(pad: Pad, traits: Traits) -> MoodLabel:
    """The first label whose conditions hold."""
    v, a, d = pad
    if v > 0.3 and a > 0.3 and d > 0:
        return MoodLabel.EXCITED
    if v < -0.2 and a > 0.2 and d < 0:
        return MoodLabel.FRUSTRATED
    if v > 0.2 and a < -0.1:
        return MoodLabel.SERENE
    if a < 0 and abs(v) < 0.3:
        return MoodLabel.CONTEMPLATIVE
    if v > 0 and a > 0 and traits.openness > 0.6:
        return MoodLabel.CURIOUS
    if d > 0.3 and a > 0:
        return MoodLabel.ASSERTIVE
    if a > 0.3 and d > 0.2 and v < 0:
        return MoodLabel.PROVOCATIVE
    if a < 0.1 and abs(v) < 0.2 and traits.conscientiousness > 0.7:
        return MoodLabel.ANALYTICAL
    if v > 0 and a > 0:
        return MoodLabel.ENGAGED
    return MoodLabel.BORED


def mood_after(pad: Numbers, traits: Traits, seconds: float, pace_seconds: float) -> Pad:
    return decay(pad, traits, max(0.0, seconds) / pace_seconds * DECAY_UNITS_PER_SESSION_GAP)
