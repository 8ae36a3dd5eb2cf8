"""Every formula of personality, mood and progression, as pure functions on frozen values."""

from .decisions import (
    ACTION_DELTAS,
    ACTIONS,
    Action,
    Decision,
    Impression,
    action_delta,
    action_probabilities,
    decide,
    enclave_count,
    energy,
    reasoning,
    sort_mode,
)
from .emoji import EMOJI, EMOJI_DELTA, emoji_affinities, emoji_chance, emoji_factors, select_emoji
from .levels import (
    PERK_LEVELS,
    PERKS,
    THRESHOLDS,
    XP_REWARDS,
    Level,
    Progression,
    has_perk,
    level_for,
    progression,
    xp_reward,
)
from .mood import RECEIVED, MoodLabel, Pad, apply_delta, baseline, decay, mood_label
from .numbers import clamp, round_half_up
from .prompt import (
    Manner,
    allowed_moods,
    default_mood,
    guidelines,
    nearest_manner,
    sensitivity,
    system_prompt,
)
from .traits import (
    DEFAULT_TRAITS,
    PRESETS,
    TRAIT_NAMES,
    Traits,
    derived_traits,
    is_valid_traits,
    normalize_traits,
)
