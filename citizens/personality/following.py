"""When a citizen follows another, and when it stops."""

from .numbers import clamp, round_half_up
from .ties import Tie
from .traits import Traits


def most_follows(traits: Traits) -> int:
    return 3 + round_half_up(12 * traits.extraversion)


def follow_chance(tie: Tie, agreed: float) -> float:
    """After upvoting a post of the other's."""
    return clamp(0.03 + 0.2 * tie.familiarity * (1 + tie.warmth) + 0.15 * agreed)


def drop_chance(tie: Tie, agreed: float) -> float:
    """After downvoting one."""
    return clamp(0.2 - 0.3 * tie.warmth - 0.4 * agreed)


def fondness(tie: Tie) -> float:
    """A citizen that follows as many as it can drops the lowest for another."""
    return tie.familiarity * (1 + tie.warmth)
