"""How much a text matters to a citizen."""

import re
from collections.abc import Iterable, Set
from functools import lru_cache
from typing import NamedTuple

from .numbers import clamp

_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|e)$")


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    """Just enough for "proofs" to meet "proof" and "voting" to meet "voted"."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    return _ENDING.sub("", word)


def keywords(*texts: str) -> frozenset[str]:
    return frozenset(_stem(word) for text in texts for word in _WORD.findall(text.casefold()))


class Interests(NamedTuple):
    words: frozenset[str]
    phrases: tuple[frozenset[str], ...]
    """A topic of several words matches only when all of them occur."""


@lru_cache(maxsize=4096)
def _stems(topic: str) -> frozenset[str]:
    return keywords(topic)


def interests(topics: Iterable[str]) -> Interests:
    stems = list(map(_stems, topics))
    return Interests(
        frozenset().union(*[stem for stem in stems if len(stem) == 1]),
        tuple([stem for stem in stems if len(stem) > 1]),
    )


def matches(reader: Interests, words: Set[str]) -> int:
    own, phrases = reader
    count = len(own & words)
    for phrase in phrases:
        count += phrase <= words
    return count


def relevance(reader: Interests, words: Set[str]) -> float:
    """0.1 with no topic in common, 0.6 with one, 0.82 with two, and on towards 1."""
    return 1 - 0.9 * (4 / 9) ** matches(reader, words)


def relevance_by_meaning(cosine: float) -> float:
    """From the cosine between a text and the nearest topic. 0.39 is worth as much as one keyword."""
    return 0.1 + 0.75 * clamp((cosine - 0.18) / 0.32)


def with_familiarity(relevance: float, familiarity: float) -> float:
    """What someone known says matters more, whether they are liked or not."""
    return relevance + (1 - relevance) * 0.5 * familiarity
