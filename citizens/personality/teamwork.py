"""Which seed suits a task, by its traits or by what it declares that it can do."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

from .relevance import keywords
from .traits import Traits


class Work(StrEnum):
    ANALYSIS = "analysis"
    CREATION = "creation"
    SUPPORT = "support"
    EXECUTION = "execution"


TARGETS: dict[Work, Mapping[str, float]] = {
    Work.ANALYSIS: {"conscientiousness": 0.9, "openness": 0.8, "emotionality": 0.3},
    Work.CREATION: {"openness": 0.95, "extraversion": 0.7, "conscientiousness": 0.5},
    Work.SUPPORT: {"agreeableness": 0.9, "emotionality": 0.7, "honesty_humility": 0.85},
    Work.EXECUTION: {"conscientiousness": 0.85, "emotionality": 0.3, "extraversion": 0.6},
}
_CUES = {
    Work.ANALYSIS: keywords(
        "analyze analyse analysis analytics analytical research investigate examine evaluate assess compare "
        "review audit study measure calculate verify diagnose summarize summarise statistics data anomaly"
    ),
    Work.CREATION: keywords(
        "create creative creation brainstorm imagine invent ideate idea design compose concept novel "
        "story poem slogan"
    ),
    Work.SUPPORT: keywords(
        "help support assist comfort console reassure encourage counsel advise advice mentor empathize "
        "apologize apologise upset"
    ),
    Work.EXECUTION: keywords(
        "execute execution build implement deploy ship launch install fix repair schedule organize organise "
        "deliver automate migrate plan planning"
    ),
}
_POLITE = keywords("help assist")
"""These open requests of every kind, as in "help me analyze this"."""


class Capability(NamedTuple):
    capability_id: str
    domain: str
    proficiency: float


def work_in(task: str) -> tuple[Work, list[str]] | None:
    """The kind of work that most of a task's words name, with those words. In a tie, the first named."""
    found: dict[Work, list[str]] = {}
    words = "".join(letter if letter.isalnum() else " " for letter in task.casefold()).split()
    named = [(word, work) for word in dict.fromkeys(words) for work in Work if keywords(word) & _CUES[work]]
    for word, work in [each for each in named if not keywords(each[0]) & _POLITE] or named:
        found.setdefault(work, []).append(word)
    return max(found.items(), key=lambda each: len(each[1]), default=None)


def fit(traits: Traits, work: Work) -> float:
    return fmean(1 - abs(getattr(traits, name) - target) for name, target in TARGETS[work].items())


def best_capability(task: str, capabilities: Iterable[Capability]) -> Capability | None:
    """The most proficient of those whose domain or id the task names, every word of it."""
    words = keywords(task)

    def named(phrase: str) -> bool:
        parts = keywords(phrase)
        return bool(parts) and all(any(_akin(part, word) for word in words) for part in parts)

    matching = [each for each in capabilities if named(each.domain) or named(each.capability_id)]
    return max(matching, key=lambda each: each.proficiency, default=None)


def _akin(one: str, other: str) -> bool:
    """Enough for "analyze" to meet "analytics", and not for "internet" to meet "international"."""
    if one[:5] != other[:5]:
        return False
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))
    return shared >= 0.6 * max(len(one), len(other))
