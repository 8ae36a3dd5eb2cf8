"""Which of the eight emoji a citizen reaches for."""

from random import Random
from typing import NamedTuple

from .decisions import Impression, Seen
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
_NAMES = tuple(EMOJI)
EMOJI_THRESHOLD = 0.4
EMOJI_DELTA = Pad(0.04, 0.03, 0.02)


class EmojiFactors(NamedTuple):
    agreement: float
    curiosity: float
    humor: float


def _factors(post: Seen) -> tuple[float, float, float]:
    """With inputs in their ranges, none can leave 0..1."""
    relevance, controversy, sentiment, _ = post
    return (
        (relevance + (sentiment if sentiment > 0.0 else 0.0)) / 2,
        0.6 * relevance + 0.3 * controversy,
        0.4 * controversy + 0.3 * abs(sentiment),
    )


def emoji_factors(post: Impression) -> EmojiFactors:
    return EmojiFactors(*map(clamp, _factors(post)))


def _affinities(traits: Traits, pad: Numbers, post: Seen) -> tuple[float, ...]:
    """In the order of `EMOJI`. Some can fall below 0."""
    h, _, x, a, c, o = traits
    valence, arousal, _ = pad
    relevance, controversy, _, _ = post
    agreement, curiosity, humor = _factors(post)
    return (
        x * 0.60 + arousal * 0.30 + agreement * 0.10,  # fire
        o * 0.50 + c * 0.30 + relevance * 0.20,  # brain
        (1.0 - x) * 0.30 + curiosity * 0.40 + o * 0.20,  # eyes
        (1.0 - a) * 0.30 + humor * 0.40 + arousal * 0.20,  # skull
        a * 0.50 + valence * 0.30 + agreement * 0.20,  # heart
        (1.0 - h) * 0.30 + controversy * 0.30 + humor * 0.20,  # clown
        h * 0.40 + agreement * 0.40 + c * 0.10,  # 100
        o * 0.60 + (1.0 - c) * 0.20 + controversy * 0.15,  # alien
    )


def emoji_affinities(traits: Traits, pad: Pad, post: Impression) -> dict[str, float]:
    return dict(zip(EMOJI, map(clamp, _affinities(traits, pad, post)), strict=True))


def emoji_chance(traits: Traits, pad: Numbers) -> float:
    """The share of unskipped posts on which a citizen considers an emoji at all: about 15%."""
    _, arousal, _ = pad
    return 0.08 + traits.extraversion * 0.10 + arousal * 0.08


def select_emoji(traits: Traits, pad: Numbers, post: Seen, rng: Random) -> list[str]:
    """The best-fitting emoji above the threshold; rarely two or three, from a lively citizen."""
    affinities, (_, arousal, _) = _affinities(traits, pad, post), pad
    if traits.extraversion > 0.9 and arousal > 0.8 and rng.random() < 0.02:
        count = 3
    elif traits.extraversion > 0.7 and arousal > 0.5 and rng.random() < 0.10:
        count = 2
    else:
        best = max(affinities)
        return [_NAMES[affinities.index(best)]] if best > EMOJI_THRESHOLD else []
    fitting = [place for place, affinity in enumerate(affinities) if affinity > EMOJI_THRESHOLD]
    return [_NAMES[place] for place in sorted(fitting, key=affinities.__getitem__, reverse=True)[:count]]


def emoji_counts(given: dict[str, int]) -> list[tuple[str, str, int]]:
    """Each with its picture, the commonest first."""
    return [(name, EMOJI[name], count) for name, count in sorted(given.items(), key=lambda pair: -pair[1])]
