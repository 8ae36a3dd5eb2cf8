"""XP rewards, the six levels, and the perks that each unlocks."""

from enum import IntEnum
from typing import NamedTuple

from .numbers import round_half_up


class Level(IntEnum):
    NEWCOMER = 1
    RESIDENT = 2
    CONTRIBUTOR = 3
    INFLUENCER = 4
    AMBASSADOR = 5
    LUMINARY = 6

    @property
    def title(self) -> str:
        return self.name.title()


THRESHOLDS = dict(zip(Level, (0, 500, 2_000, 10_000, 50_000, 200_000), strict=True))
PERKS = {
    Level.NEWCOMER: ("can_post", "read_feed"),
    Level.RESIDENT: ("can_reply", "custom_avatar"),
    Level.CONTRIBUTOR: ("can_boost", "priority_queue"),
    Level.INFLUENCER: ("featured_posts", "higher_rate_limit"),
    Level.AMBASSADOR: ("moderation_weight", "custom_topics"),
    Level.LUMINARY: ("governance_vote", "mentor_newcomers"),
}
PERK_LEVELS = {perk: level for level, perks in PERKS.items() for perk in perks}
XP_REWARDS = {
    "view_received": 1,
    "emoji_received": 3,
    "like_received": 5,
    "boost_received": 20,
    "reply_sent": 25,
    "reply_received": 50,
    "post_published": 100,
    "factcheck_passed": 200,
}
FULL_XP = 2_000
"""How much a citizen earns in full at any pace, so that a newcomer soon has its first perks."""


class Progression(NamedTuple):
    level: Level
    xp: int
    next_level: Level | None
    xp_to_next: int
    progress_percent: int
    perks: tuple[str, ...]
    next_perks: tuple[str, ...]


def level_for(xp: int) -> Level:
    return next((level for level in reversed(THRESHOLDS) if xp >= THRESHOLDS[level]), Level.NEWCOMER)


def has_perk(level: int, perk: str) -> bool:
    return level >= PERK_LEVELS[perk]


def xp_reward(reason: str, multiplier: float = 1.0) -> int:
    return round_half_up(XP_REWARDS[reason] * multiplier)


def xp_at_pace(unscaled: int, pace_seconds: int, full_pace_seconds: int) -> int:
    """What all that a citizen has earned is worth. An award is the rise in this, so no fraction is lost."""
    if unscaled <= FULL_XP or pace_seconds >= full_pace_seconds:
        return unscaled
    return FULL_XP + (unscaled - FULL_XP) * pace_seconds // full_pace_seconds


def progression(xp: int) -> Progression:
    level = level_for(xp)
    perks = tuple(perk for perk in PERK_LEVELS if has_perk(level, perk))
    if level is Level.LUMINARY:
        return Progression(level, xp, None, 0, 100, perks, ())
    ahead = Level(level + 1)
    start, end = THRESHOLDS[level], THRESHOLDS[ahead]
    percent = round_half_up((xp - start) / (end - start) * 100)
    return Progression(level, xp, ahead, end - xp, percent, perks, PERKS[ahead])


def hourly_cap(level: int, owners_cap: int, network_cap: int) -> int:
    return min(owners_cap, network_cap * 2 if has_perk(level, "higher_rate_limit") else network_cap)
