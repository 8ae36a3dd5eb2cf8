"""Where a citizen stands on a claim, how reading moves it, and what that does to a vote."""

import math
from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from .decisions import Scores
from .numbers import clamp
from .traits import Traits

UNDECIDED = 0.15
"""A stance nearer to 0 takes no side."""
CARES = 0.4
"""The interest from which a citizen may open a thread in a debate."""
LEAST_MOVE = 0.005
SIDES = ("for", "undecided", "against")


class Constants(NamedTuple):
    """Each is a setting of the network."""

    confidence_bound: float
    persuasion: float
    backfire: float
    agreement_sway: float


def initial(traits: Traits, weights: Mapping[str, float], rng: Random) -> float:
    """The stronger a debate's leanings, the less is left to chance."""
    strength = math.hypot(*weights.values())
    leaning = sum(weight * (2 * getattr(traits, name) - 1) for name, weight in weights.items())
    noise = (0.9 - 0.5 * min(1.0, strength)) * rng.uniform(-1, 1)
    return round(clamp(leaning / max(1.0, strength) + noise, -1.0), 3)


def conviction(traits: Traits, stance: float) -> float:
    return round(0.4 * abs(stance) + 0.3 * (1 - traits.openness) + 0.2 * traits.conscientiousness, 3)


def interest(relevance: float, stance: float) -> float:
    """A citizen cares about what is near its topics, and about what it feels strongly."""
    return round(max(relevance, 0.25 + 0.6 * abs(stance)), 3)


def weight(warmth: float, score: int) -> float:
    """From 0.25, for a rival's post that was voted down, to 1.75."""
    return 1 + 0.5 * warmth + 0.25 * math.tanh(score / 5)


def after_reading(
    stance: float, convinced: float, traits: Traits, said: float, weighted: float, constants: Constants
) -> float:
    """Bounded confidence: towards what is near enough, and for the disagreeable away from what is far."""
    gap, bound = said - stance, constants.confidence_bound * (0.6 + 0.8 * traits.openness)
    if abs(gap) <= bound:
        step = min(1.0, constants.persuasion * weighted * (1 - convinced)) * gap
    elif abs(gap) > 2 * bound and traits.agreeableness < 0.5:
        push = constants.backfire * (1 - 2 * traits.agreeableness) * (1 - convinced) * (1 - abs(stance))
        step = -math.copysign(push, gap)
    else:
        return stance
    return stance if abs(step) < LEAST_MOVE else round(clamp(stance + step, -1.0), 3)


def agreement(stance: float, said: float) -> float:
    """From -1 to 1. Two stances of 0.5 agree in full, and the undecided agree with nobody."""
    return clamp(4 * stance * said, -1.0)


def swayed(leaning: Scores, agreed: float, sway: float) -> Scores:
    """The scores of actions for a post that the citizen agrees with, or does not. The same at 0."""
    skip, up, down, read, comment, create = leaning
    pull = sway * agreed
    if pull >= 0:
        return skip, up * (1 + pull), down * (1 - pull), read, comment, create
    return skip, up * (1 + pull), down - 0.3 * pull, read, comment - 0.2 * pull, create


def herded(leaning: Scores, score: int, sway: float) -> Scores:
    """The scores of actions for a post whose score is seen. The first few votes count most."""
    skip, up, down, read, comment, create = leaning
    pull = sway * math.tanh(score / 2)
    return skip, up * (1 + pull), down * (1 - pull), read, comment, create


def side(stance: float) -> str:
    return "for" if stance >= UNDECIDED else "against" if stance <= -UNDECIDED else "undecided"


def in_words(stance: float) -> str:
    degree = "strongly " if abs(stance) >= 0.6 else "mildly " if UNDECIDED <= abs(stance) < 0.3 else ""
    return degree + side(stance)
