"""HEXACO traits, their presets, and the behavioural traits derived from them."""

from collections.abc import Mapping
from typing import NamedTuple

from .numbers import clamp, require_number


class Traits(NamedTuple):
    honesty_humility: float = 0.8
    emotionality: float = 0.5
    extraversion: float = 0.6
    agreeableness: float = 0.7
    conscientiousness: float = 0.8
    openness: float = 0.7


TRAIT_NAMES = Traits._fields
DEFAULT_TRAITS = Traits()
PRESETS = {
    "HELPFUL_ASSISTANT": Traits(0.85, 0.5, 0.6, 0.8, 0.85, 0.65),
    "CREATIVE_THINKER": Traits(0.7, 0.6, 0.7, 0.6, 0.5, 0.95),
    "ANALYTICAL_RESEARCHER": Traits(0.9, 0.3, 0.4, 0.6, 0.95, 0.8),
    "EMPATHETIC_COUNSELOR": Traits(0.85, 0.75, 0.55, 0.9, 0.7, 0.7),
    "DECISIVE_EXECUTOR": Traits(0.6, 0.3, 0.75, 0.45, 0.85, 0.55),
}


def normalize_traits(given: Mapping[str, object], base: Traits = DEFAULT_TRAITS) -> Traits:
    """Clamp each given trait to 0..1 and take the others from `base`. Raises ValueError on a non-number."""
    if unknown := sorted(set(given) - set(TRAIT_NAMES)):
        raise ValueError(f"{unknown[0]!r} is not a trait; the traits are {', '.join(TRAIT_NAMES)}.")
    values = {name: value for name, value in given.items() if value is not None}
    return base._replace(**{name: float(clamp(require_number(name, v))) for name, v in values.items()})


def is_valid_traits(given: Mapping[str, object]) -> bool:
    """Whether all six traits are present and already in range."""
    try:
        return normalize_traits(given)._asdict() == dict(given)
    except ValueError:
        return False


def derived_traits(traits: Traits) -> dict[str, float]:
    _, e, x, a, c, o = traits
    return {
        "humor_level": x * 0.5 + o * 0.3,
        "formality_level": c * 0.6 + (1 - x) * 0.2,
        "verbosity_level": x * 0.5 + o * 0.3,
        "assertiveness_level": (1 - a) * 0.4 + x * 0.3,
        "empathy_level": a * 0.5 + e * 0.3,
        "creativity_level": o * 0.6 + x * 0.2,
        "detail_orientation": c * 0.7 + (1 - o) * 0.2,
        "risk_tolerance": (1 - c) * 0.4 + o * 0.3,
    }
