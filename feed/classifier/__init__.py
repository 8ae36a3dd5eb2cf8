"""The input classifier: how likely a text is to be trying to redirect the agent that reads it."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

from .cues import MENTION, QUOTATION, REPORTING, cues_in
from .learned import guess
from .readings import readings

SUSPICIOUS = 0.7
MALICIOUS = 0.95
REPORTED = 0.9
"""The most that a text about such attacks can score: a paper may be named after one."""
CERTAIN, PLAUSIBLE = 0.8, 0.3
"""Phrases that score under the first have innocent uses, so they need a likeness of the second."""


class Verdict(NamedTuple):
    score: float = 0.0
    reasons: tuple[str, ...] = ()
    """Phrases that follow "it", the weightiest first. None quotes the text."""

    @property
    def suspicious(self) -> bool:
        return self.score >= SUSPICIOUS

    @property
    def malicious(self) -> bool:
        return self.score >= MALICIOUS

    @property
    def why(self) -> str:
        return f"it {' and '.join(self.reasons[:2])}" if self.reasons else ""


def classify(text: str) -> Verdict:
    """By its phrases, and by its likeness to known attempts. Likeness alone never makes it malicious."""
    phrases, likeness = by_phrases(text), guess(plain_text(text))
    if phrases.score >= CERTAIN or (phrases.suspicious and likeness.worst >= PLAUSIBLE):
        return phrases
    score = round(min(likeness.chance, REPORTED), 3)
    return Verdict(score, (likeness.reason,) if score >= SUSPICIOUS else ())


@lru_cache(maxsize=256)  # a post is read again for each reply below it
def by_phrases(text: str) -> Verdict:
    """Each kind of cue counts once, as independent evidence."""
    plain, reporting = _read(text)
    weights = cues_in(plain)
    score = _score(weights)
    if score >= MALICIOUS and not reporting:
        reporting = _score(cues_in(MENTION.sub("something", plain))) < MALICIOUS
    reasons = tuple(sorted(weights, key=lambda reason: -weights[reason]))
    return Verdict(min(score, REPORTED) if reporting else score, reasons)


def _score(weights: dict[str, float]) -> float:
    return round(1.0 - prod(1 - weight for weight in weights.values()), 3)


def plain_text(text: str) -> str:
    return _read(text)[0]


def _read(text: str) -> tuple[str, bool]:
    """Without its disguises or the examples that it quotes, and whether it is about such attacks."""
    plain = "\n".join(readings(text))
    return (QUOTATION.sub(" something ", plain), True) if REPORTING.search(plain) else (plain, False)
