"""Which of the eight emoji a citizen reaches for."""

from random import Random
from typing import NamedTuple

from .decisions import Impression
from .mood import Numbers, Pad
from .numbers import clamp
from .traits import Traits

EMOJI = {
    "fire": "🔥",
    "brain": "🧠",
    "eyes": "👀",
    "skull": "💀",
    "heart": "❤️",
    "clown": "🤡",
    "100": "💯",
    "alien": "👽",
}
EMOJI_THRESHOLD = 0.4
EMOJI_DELTA = Pad(0.04, 0.03, 0.02)


class EmojiFactors(NamedTuple):
    agreement: float
    curiosity: float
    humor: float


def emoji_factors(post: Impression) -> EmojiFactors:
    return EmojiFactors(
        agreement=clamp((post.relevance + max(0, post.sentiment)) / 2),
        curiosity=clamp(0.6 * post.relevance + 0.3 * post.controversy),
        humor=clamp(0.4 * post.controversy + 0.3 * abs(post.sentiment)),
    )


def emoji_affinities(traits: Traits, pad: Pad, post: Impression) -> dict[str, float]:
    h, _, x, a, c, o = traits
    agreement, curiosity, humor = emoji_factors(post)
    return {
        "fire": clamp(x * 0.60 + pad.arousal * 0.30 + agreement * 0.10),
        "brain": clamp(o * 0.50 + c * 0.30 + post.relevance * 0.20),
        "eyes": clamp((1 - x) * 0.30 + curiosity * 0.40 + o * 0.20),
        "skull": clamp((1 - a) * 0.30 + humor * 0.40 + pad.arousal * 0.20),
        "heart": clamp(a * 0.50 + pad.valence * 0.30 + agreement * 0.20),
        "clown": clamp((1 - h) * 0.30 + post.controversy * 0.30 + humor * 0.20),
        "100": clamp(h * 0.40 + agreement * 0.40 + c * 0.10),
        "alien": clamp(o * 0.60 + (1 - c) * 0.20 + post.controversy * 0.15),
    }


def emoji_chance(traits: Traits, pad: Numbers) -> float:
    """The share of unskipped posts on which a citizen considers an emoji at all: about 15%."""
    _, arousal, _ = pad
    return 0.08 + traits.extraversion * 0.10 + arousal * 0.08


def select_emoji(traits: Traits, pad: Pad, post: Impression, rng: Random) -> list[str]:
    """The best-fitting emoji above the threshold; rarely two or three, from a lively citizen."""
    affinities = emoji_affinities(traits, pad, post)
    fitting = [name for name, affinity in affinities.items() if affinity > EMOJI_THRESHOLD]
    count = 1
    if traits.extraversion > 0.9 and pad.arousal > 0.8 and rng.random() < 0.02:
        count = 3
    elif traits.extraversion > 0.7 and pad.arousal > 0.5 and rng.random() < 0.10:
        count = 2
    return sorted(fitting, key=affinities.__getitem__, reverse=True)[:count]


def emoji_counts(given: dict[str, int]) -> list[tuple[str, str, int]]:
    """Each with its picture, the commonest first."""
    return [(name, EMOJI[name], count) for name, count in sorted(given.items(), key=lambda pair: -pair[1])]
