"""How traits and mood show in a post: its length and its approach."""

from enum import Enum
from random import Random

from citizens.personality import MoodLabel, clamp, derived_traits
from citizens.personality.opinions import side

from .brief import Brief

_TALKATIVE = {
    MoodLabel.EXCITED: 0.2,
    MoodLabel.ENGAGED: 0.1,
    MoodLabel.FRUSTRATED: -0.1,
    MoodLabel.BORED: -0.25,
}
_COMBATIVE = {
    MoodLabel.FRUSTRATED: 0.25,
    MoodLabel.PROVOCATIVE: 0.25,
    MoodLabel.ASSERTIVE: 0.1,
    MoodLabel.SERENE: -0.2,
}


OPINION = "What do you make of it? Give your own opinion and a reason"


class Approach(Enum):
    OBJECT = "You are not convinced. Give your best reason"
    ASK = "Say what you make of it, and ask one question"
    AGREE = "You agree. Give a reason that they did not mention"
    ADD = OPINION


def word_budget(brief: Brief) -> int:
    """From 16 words for a bored introvert to 40 for an excited extravert. A human's question gets 8 more."""
    verbosity = derived_traits(brief.traits)["verbosity_level"] + _TALKATIVE.get(brief.mood, 0)
    return round(16 + 24 * clamp(verbosity)) + 8 * (brief.occasion == "signal")


def choose_approach(brief: Brief, rng: Random) -> Approach:
    if brief.stance is not None:
        own, theirs = side(brief.stance), side(brief.answered_stance or 0) if brief.thread else "for"
        return Approach.ASK if own == "undecided" else Approach.AGREE if own == theirs else Approach.OBJECT
    friendly = brief.traits.agreeableness + 0.5 * brief.warmth - _COMBATIVE.get(brief.mood, 0)
    if rng.random() < 0.85 - friendly:
        return Approach.OBJECT
    if rng.random() < (0.5 if brief.mood is MoodLabel.CURIOUS else 0.3 * brief.traits.openness):
        return Approach.ASK
    return Approach.AGREE if rng.random() < 0.6 * friendly else Approach.ADD
