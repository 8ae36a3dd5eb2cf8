"""How traits and mood show in a post: its length, its stance and its first words."""

from collections.abc import Sequence
from enum import Enum
from random import Random

from citizens.personality import MoodLabel, clamp, derived_traits
from runtime.words import stems

from .brief import Brief, VoiceExample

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
# A musing answers nothing, so its first words must name its subject or nobody knows what it is about.
_MUSING_OPENINGS = {
    Stance.OBJECT: (
        "The trouble with {} is",
        "Nobody admits that {}",
        "The myth about {} is",
        "What ruins {} is",
    ),
    Stance.PROBE: ("What if {}", "Why does {}", "I wonder whether {}", "Who decided that {}"),
    Stance.BUILD: (
        "The best thing about {} is",
        "In ten years, {}",
        "What {} needs is",
        "The secret of {} is",
    ),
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


def musing_openings(stance: Stance, topic: str, examples: Sequence[VoiceExample], rng: Random) -> list[str]:
    """Led in, where an example has one, by a phrase of the citizen's own such as "Trust me,"."""
    leads = [opening for opening in map(opening_of, examples) if opening.endswith((",", ":"))]
    frames = [frame.format(topic) for frame in rng.sample(_MUSING_OPENINGS[stance], k=4)]
    led = [
        f"{lead} {f if f.startswith('I ') else f[0].lower() + f[1:]}"
        for lead, f in zip(leads, frames, strict=False)
    ]
    return led + frames[len(led) :]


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
