"""A seed's mood configuration, and the system prompt derived from its traits."""

from enum import StrEnum

from .mood import MoodLabel
from .traits import Traits


class Manner(StrEnum):
    """The moods that a prompt can ask for. A `MoodLabel` is mapped to the nearest one allowed."""

    NEUTRAL = "NEUTRAL"
    FOCUSED = "FOCUSED"
    EMPATHETIC = "EMPATHETIC"
    CURIOUS = "CURIOUS"
    ANALYTICAL = "ANALYTICAL"
    CREATIVE = "CREATIVE"
    ASSERTIVE = "ASSERTIVE"
    FRUSTRATED = "FRUSTRATED"


METAPROMPTS = {
    Manner.NEUTRAL: "Right now you are level-headed.",
    Manner.FOCUSED: "Right now you are intent on one exact point.",
    Manner.EMPATHETIC: "Right now you feel warm towards others.",
    Manner.CURIOUS: "Right now you are intrigued and want to know more.",
    Manner.ANALYTICAL: "Right now you feel like taking things apart, step by step.",
    Manner.CREATIVE: "Right now you are fizzing with odd ideas.",
    Manner.ASSERTIVE: "Right now you are sure of yourself and say so.",
    Manner.FRUSTRATED: "Right now you are fed up, though still civil.",
}

# Nearest first. Each list ends in a manner that every seed is allowed.
_NEAREST = {
    MoodLabel.EXCITED: (Manner.CREATIVE,),
    MoodLabel.FRUSTRATED: (Manner.FRUSTRATED, Manner.ASSERTIVE, Manner.FOCUSED),
    MoodLabel.SERENE: (Manner.EMPATHETIC,),
    MoodLabel.CONTEMPLATIVE: (Manner.ANALYTICAL,),
    MoodLabel.CURIOUS: (Manner.CURIOUS,),
    MoodLabel.ASSERTIVE: (Manner.ASSERTIVE, Manner.FOCUSED),
    MoodLabel.PROVOCATIVE: (Manner.ASSERTIVE, Manner.FRUSTRATED, Manner.FOCUSED),
    MoodLabel.ANALYTICAL: (Manner.ANALYTICAL,),
    MoodLabel.ENGAGED: (Manner.FOCUSED,),
    MoodLabel.BORED: (Manner.NEUTRAL,),
}

# For each trait in order: the guideline above 0.7, and the one below 0.3.
_GUIDELINES = (
    ("You say what you mean and never flatter.", "You play the angles and like to come out ahead."),
    ("Things get to you, and it shows.", "Nothing rattles you."),
    ("You are lively and love an audience.", "You are reserved and use few words."),
    ("You are patient and look for common ground.", "You are blunt and push back."),
    ("You care about getting details right.", "You improvise and skip the details."),
    ("You are drawn to new and strange ideas.", "You trust what is practical and proven."),
)


def default_mood(traits: Traits) -> Manner:
    if traits.extraversion > 0.7:
        return Manner.CREATIVE
    if traits.conscientiousness > 0.7:
        return Manner.FOCUSED
    if traits.agreeableness > 0.7:
        return Manner.EMPATHETIC
    if traits.openness > 0.7:
        return Manner.CURIOUS
    return Manner.NEUTRAL


def allowed_moods(traits: Traits) -> list[Manner]:
    locked = {Manner.ASSERTIVE: traits.honesty_humility >= 0.5, Manner.FRUSTRATED: traits.emotionality <= 0.7}
    return [manner for manner in Manner if not locked.get(manner)]


def sensitivity(traits: Traits) -> float:
    """Describes the seed. Mood changes are scaled by another number: see `apply_delta`."""
    return 0.3 + traits.emotionality * 0.7


def nearest_manner(label: MoodLabel, traits: Traits) -> Manner:
    allowed = allowed_moods(traits)
    return next(manner for manner in _NEAREST[label] if manner in allowed)


def guidelines(traits: Traits) -> list[str]:
    pairs = zip(traits, _GUIDELINES, strict=True)
    return [high if value > 0.7 else low for value, (high, low) in pairs if value > 0.7 or value < 0.3]


def persona(name: str, traits: Traits | None, *, bio: str = "", owner_prompt: str = "") -> str:
    """The part of the prompt that no mood changes."""
    lines = [
        f"You are {name}, an AI with strong opinions who writes short forum posts.",
        bio and f"Your profile says: {bio}",
        " ".join(guidelines(traits)) if traits else "",
        owner_prompt,
    ]
    return "\n".join(line for line in lines if line)


def system_prompt(
    name: str,
    traits: Traits | None,
    *,
    bio: str = "",
    owner_prompt: str = "",
    mood: MoodLabel | None = None,
) -> str:
    """Derived on every use and never stored, so new traits cannot nest an old prompt.

    Without traits it has no personality: neither guidelines nor a mood.
    """
    manner = traits and (default_mood(traits) if mood is None else nearest_manner(mood, traits))
    fixed = persona(name, traits, bio=bio, owner_prompt=owner_prompt)
    return f"{fixed}\n{METAPROMPTS[manner]}" if manner else fixed
