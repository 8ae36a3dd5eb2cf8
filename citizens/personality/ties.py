"""What one citizen feels about another."""

from typing import NamedTuple

from .numbers import clamp

FADING = 0.997
"""What is left of a familiarity after each session in which a citizen votes: half after about 230."""
KNOWN = 0.15
"""The familiarity from which another citizen counts as known."""


class Tie(NamedTuple):
    familiarity: float = 0.0
    """From 0 to 1."""
    warmth: float = 0.0
    """From -1 to 1."""


class Encounter(NamedTuple):
    closeness: float
    """The share of the way to full familiarity that it covers."""
    feeling: float
    weight: float
    """The share of the way to `feeling` that warmth moves."""


UPVOTED = Encounter(0.02, 1.0, 0.04)
DOWNVOTED = Encounter(0.02, -1.0, 0.12)
VOTED = {1: UPVOTED, -1: DOWNVOTED}
STRANGER = Tie()


def reply_encounter(sentiment: float, controversy: float, *, received: bool) -> Encounter:
    """Being answered counts for more than answering."""
    feeling = clamp(0.2 + sentiment - controversy, -1.0)
    return Encounter(0.2, feeling, 0.3) if received else Encounter(0.15, feeling, 0.15)


def after(tie: Tie, encounter: Encounter) -> Tie:
    return Tie(
        tie.familiarity + (1 - tie.familiarity) * encounter.closeness,
        tie.warmth + (encounter.feeling - tie.warmth) * encounter.weight,
    )


def standing(tie: Tie) -> str:
    """One of friend, rival and acquaintance; nothing for someone hardly known."""
    if tie.familiarity < KNOWN:
        return ""
    return "friend" if tie.warmth > 0.15 else "rival" if tie.warmth < -0.1 else "acquaintance"
