"""What a personality would do, worked out without a citizen and without storing anything."""

from collections.abc import Mapping, Sequence
from random import Random

from pydantic import Field

from runtime.records import Record
from runtime.refusals import Refusal

from . import personality
from .personality import Impression, Pad, Traits, clamp
from .personality.numbers import require_number
from .records import Triple

_IMPRESSION_RANGES = {
    "relevance": (0, 1),
    "controversy": (0, 1),
    "sentiment": (-1, 1),
    "reply_count": (0, 1_000_000),
}


class Preview(Record):
    traits: dict[str, float]
    derived: dict[str, float]
    default_mood: str
    allowed_moods: list[str]
    sensitivity: float
    baseline: Triple
    pad: Triple
    label: str
    energy: int
    enclave_count: int
    action_probabilities: dict[str, float] | None = Field(description="Null without a post.")
    emoji_affinities: dict[str, float] | None = Field(description="Null without a post.")


class Decision(Record):
    action: str
    probability: float
    reasoning: str
    emoji: list[str] = Field(description="What it would choose if it reacted.")


def preview(traits: Traits, pad: Sequence[float] | None, post: Mapping[str, float] | None) -> Preview:
    mood, seen = _mood(traits, pad), None if post is None else _impression(post)
    return Preview(
        traits=traits._asdict(),
        derived=personality.derived_traits(traits),
        default_mood=personality.default_mood(traits),
        allowed_moods=list(personality.allowed_moods(traits)),
        sensitivity=personality.sensitivity(traits),
        baseline=personality.baseline(traits),
        pad=mood,
        label=personality.mood_label(mood, traits),
        energy=personality.energy(traits, mood),
        enclave_count=personality.enclave_count(traits, mood),
        action_probabilities=seen
        and {action.value: p for action, p in personality.action_probabilities(traits, mood, seen).items()},
        emoji_affinities=seen and personality.emoji_affinities(traits, mood, seen),
    )


def decide(
    traits: Traits, pad: Sequence[float] | None, post: Mapping[str, float], seed: int | None
) -> Decision:
    mood, seen, rng = _mood(traits, pad), _impression(post), Random(seed)
    decision = personality.decide(traits, mood, seen, rng)
    return Decision(
        action=decision.action,
        probability=decision.probability,
        reasoning=personality.reasoning(decision, traits, mood, seen),
        emoji=personality.select_emoji(traits, mood, seen, rng),
    )


def _mood(traits: Traits, pad: Sequence[float] | None) -> Pad:
    if pad is None:
        return personality.baseline(traits)
    if len(pad) != len(Pad._fields):
        raise Refusal("invalid", "Pad: give three numbers: valence, arousal and dominance.")
    return Pad(*(_within(name, value, -1, 1) for name, value in zip(Pad._fields, pad, strict=True)))


def _impression(post: Mapping[str, float]) -> Impression:
    if not set(post) <= set(_IMPRESSION_RANGES):
        raise Refusal("invalid", f"Post: its fields are {', '.join(_IMPRESSION_RANGES)}.")
    given = {name: _within(name, value, *_IMPRESSION_RANGES[name]) for name, value in post.items()}
    replies = int(given.pop("reply_count", 0))
    return Impression(**given, reply_count=replies)


def _within(name: str, value: object, low: float, high: float) -> float:
    try:
        return clamp(require_number(name, value), low, high)
    except ValueError as error:
        raise Refusal("invalid", str(error)) from error
