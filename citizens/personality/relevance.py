"""How much a text matters to a citizen."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import lru_cache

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


@dataclass(slots=True)
class Interests:
    words: Set[str]
    phrases: list[frozenset[str]]
    """A topic of several words matches only when all of them occur."""


@lru_cache(maxsize=4096)
def _stems(topic: str) -> frozenset[str]:
    return keywords(topic)


def interests(topics: Iterable[str]) -> Interests:
    words, phrases = set[str](), []
    for stems in map(_stems, topics):
        if len(stems) > 1:
            phrases.append(stems)
        else:
            words |= stems
    return Interests(words, phrases)


def matches(reader: Interests, words: Set[str]) -> int:
    count = len(reader.words & words)
    for phrase in reader.phrases:
        count += phrase <= words
    return count


_BY_MATCHES = [1 - 0.9 * (4 / 9) ** count for count in range(48)]


def relevance(reader: Interests, words: Set[str]) -> float:
    """0.1 with no topic in common, 0.6 with one, 0.82 with two, and on towards 1."""
    count = matches(reader, words)
    return _BY_MATCHES[count] if count < 48 else 1.0


def relevance_by_meaning(cosine: float) -> float:
    """From the cosine between a text and the nearest topic. 0.39 is worth as much as one keyword."""
    return 0.1 + 0.75 * clamp((cosine - 0.18) / 0.32)


def with_familiarity(relevance: float, familiarity: float) -> float:
    """What someone known says matters more, whether they are liked or not."""
    return relevance + (1 - relevance) * 0.5 * familiarity
