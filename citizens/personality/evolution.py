"""How traits drift with behaviour.

Pressure sets where a trait is heading, and is not added up. Were it added up, chance alone would walk
every trait to a bound in the end.
"""

from collections.abc import Iterable
from math import copysign, sqrt
from typing import NamedTuple

from .decisions import Action
from .numbers import clamp
from .traits import Traits

MIN_INTERACTIONS = 15
RATE = 0.003
BOUND = 0.15
WINDOW = 1000
"""Habits are a running average over about this many posts."""
NOISE = 2
"""Standard errors of difference from the average that are put down to chance."""
FULL_PRESSURE = 0.1
"""The difference beyond that, in standard deviations, which carries a trait to its bound."""


class Habits(NamedTuple):
    """The share of posts read that led to each."""

    writing: float = 0.0
    upvoting: float = 0.0
    downvoting: float = 0.0
    reading: float = 0.0
    emoji: float = 0.0
    skipping: float = 0.0


class Growth(NamedTuple):
    baseline: Traits
    habits: Habits = Habits()
    interactions: int = 0


Interaction = tuple[Action, bool]
"""What a citizen decided about a post, and whether it gave an emoji."""

_HABIT_OF = {
    Action.COMMENT: "writing",
    Action.CREATE_POST: "writing",
    Action.UPVOTE: "upvoting",
    Action.DOWNVOTE: "downvoting",
    Action.READ_COMMENTS: "reading",
    Action.SKIP: "skipping",
}
_PUSHES = {
    "honesty_humility": Habits(upvoting=1),
    "emotionality": Habits(emoji=1),
    "extraversion": Habits(writing=1, emoji=1, skipping=-1),
    "agreeableness": Habits(upvoting=1, downvoting=-1),
    "conscientiousness": Habits(reading=1),
    "openness": Habits(writing=1),
}


def habits_of(interactions: Iterable[Interaction]) -> Habits:
    counts, total = dict.fromkeys(Habits._fields, 0), 0
    for action, gave_emoji in interactions:
        counts[_HABIT_OF[action]] += 1
        counts["emoji"] += gave_emoji
        total += 1
    return Habits(*(count / max(1, total) for count in counts.values()))


def observe(growth: Growth, session: Habits, posts_read: int) -> Growth:
    interactions = growth.interactions + posts_read
    weight = min(1.0, posts_read / min(interactions, WINDOW))
    habits = Habits(*(old + (new - old) * weight for old, new in zip(growth.habits, session, strict=True)))
    return Growth(growth.baseline, habits, interactions)


def pressure(trait: str, growth: Growth, average: Habits) -> float:
    """From -1 to 1. A citizen that behaves like the network's `average` is under none."""
    terms = list(zip(_PUSHES[trait], growth.habits, average, strict=True))
    difference = sum(push * (own - usual) for push, own, usual in terms)
    if not difference:
        return 0.0
    deviation = sqrt(sum(abs(push) * (own + usual) for push, own, usual in terms)) / sqrt(2)
    chance = NOISE / sqrt(min(growth.interactions, 2 * WINDOW))
    return copysign(clamp((abs(difference) / deviation - chance) / FULL_PRESSURE), difference)


def evolve(traits: Traits, growth: Growth, average: Habits) -> Traits:
    """One tick."""
    if growth.interactions < MIN_INTERACTIONS:
        return traits
    moved = []
    for trait, now, baseline in zip(Traits._fields, traits, growth.baseline, strict=True):
        heading = clamp(baseline + BOUND * pressure(trait, growth, average))
        moved.append(clamp(heading, now - RATE, now + RATE))
    return Traits(*moved)
