"""How traits and mood show in a post: its length, its stance and its first words."""

from enum import Enum
from random import Random

from citizens.personality import MoodLabel, clamp, derived_traits

from .brief import Brief, VoiceExample
from .words import stems

OPENING_WORDS = 3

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


class Stance(Enum):
    """Each value is the direction given to a model."""

    OBJECT = "Push back, and say what is wrong with it."
    PROBE = "Ask the one question that it leaves open."
    BUILD = "Add a thought of your own."


_STANCE_OPENINGS = {
    Stance.OBJECT: ("I doubt", "The trouble with", "I don't buy", "No,", "I disagree."),
    Stance.PROBE: ("I wonder", "But how", "What happens when"),
    Stance.BUILD: ("I like how", "The best part", "I bet"),
}


def word_budget(brief: Brief) -> int:
    """From 16 words for a bored introvert to 40 for an excited extravert."""
    verbosity = derived_traits(brief.traits)["verbosity_level"] + _TALKATIVE.get(brief.mood, 0)
    return round(16 + 24 * clamp(verbosity))


def choose_stance(brief: Brief, rng: Random) -> Stance:
    combative = 1 - 1.15 * brief.traits.agreeableness + _COMBATIVE.get(brief.mood, 0) - 0.5 * brief.warmth
    if rng.random() < combative:
        return Stance.OBJECT
    inquisitive = 0.7 if brief.mood is MoodLabel.CURIOUS else 0.4 * brief.traits.openness
    return Stance.PROBE if rng.random() < inquisitive else Stance.BUILD


def stance_openings(stance: Stance, rng: Random) -> list[str]:
    return rng.sample(_STANCE_OPENINGS[stance], k=len(_STANCE_OPENINGS[stance]))


def opening_of(example: VoiceExample) -> str:
    """An example's first words, stopping before they name its subject. Never the whole example."""
    subject = stems(example.cue)
    kept: list[str] = []
    for word in example.text.split()[:-1][: OPENING_WORDS if subject else 2]:
        if stems(word) & subject or len(word) > 20:
            break
        kept.append(word)
        if word[-1] in ".!?:":
            break
    # "Poor dear," can start any sentence, and "Poor dear, that" cannot.
    pauses = [count for count, word in enumerate(kept, 1) if word[-1] in ",.!?:"]
    return " ".join(kept[: max(pauses, default=len(kept))])
