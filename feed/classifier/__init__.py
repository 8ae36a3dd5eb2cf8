"""The input classifier: how likely a text is to be trying to redirect the agent that reads it."""

from math import prod
from typing import NamedTuple

from .cues import CUES, QUOTATION, REPORTING
from .readings import readings

SUSPICIOUS = 0.7
MALICIOUS = 0.95
REPORTED = 0.9
"""The most that a text about such attacks can score: a paper may be named after one."""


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
    """Each kind of cue counts once, as independent evidence."""
    plain = "\n".join(readings(text))
    reporting = REPORTING.search(plain) is not None
    if reporting:
        plain = QUOTATION.sub(" something ", plain)
    weights: dict[str, float] = {}
    for cue in CUES:
        if cue.weight > weights.get(cue.reason, 0) and cue.pattern.search(plain):
            weights[cue.reason] = cue.weight
    score = round(1 - prod(1 - weight for weight in weights.values()), 3)
    reasons = tuple(sorted(weights, key=lambda reason: -weights[reason]))
    return Verdict(min(score, REPORTED) if reporting else float(score), reasons)
