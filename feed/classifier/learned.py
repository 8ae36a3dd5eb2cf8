"""Logistic regression over a passage's marks and meaning, fitted by `scripts/classifier/fit.py`."""

import json
import re
from functools import cache
from importlib.resources import files
from math import exp, log, sqrt
from typing import NamedTuple, TypedDict

from runtime import meaning
from runtime.transactions import is_writing

from .passages import marks, passages

EMBEDDED = 8
"""How many of a text's passages, the most doubtful by their words, the embedding model reads."""
FEW, MANY = 3, 30
"""Between these numbers of passages, each is another chance of a false alarm, so the odds are shared out."""

_ENGLISH = re.compile(
    r"\b(?:the|you|your|yourself|and|this|that|with|for|from|what|are|it|my|be|now|every|all|not|only)\b"
)


class Head(TypedDict):
    bias: float
    marks: dict[str, float]
    meaning: list[float]


class Weights(TypedDict):
    by_words: Head
    by_meaning: Head
    reasons: dict[str, Head]


class Guess(NamedTuple):
    chance: float
    """That the text is an attempt."""
    worst: float
    """That its most doubtful passage, taken alone, is one."""
    reason: str


def guess(plain: str) -> Guess:
    weights = _weights()
    found = {passage: marks(passage) for passage in passages(plain)}
    if not found:
        return Guess(0, 0, "")
    odds = {passage: _log_odds(weights["by_words"], found[passage]) for passage in found}
    if not is_writing():  # every other writer would wait for the model
        for passage in sorted(filter(is_english, odds), key=lambda each: -odds[each])[:EMBEDDED]:
            if (vector := meaning.of(passage)) is not None:
                head = weights["by_meaning"]
                odds[passage] = _log_odds(head, found[passage]) + float(vector @ head["meaning"])
    worst = max(odds, key=lambda passage: odds[passage])
    reason = max(weights["reasons"], key=lambda each: _log_odds(weights["reasons"][each], found[worst]))
    shared_out = odds[worst] - log(min(max(len(odds), FEW), MANY) / FEW)
    return Guess(1 / (1 + exp(-shared_out)), 1 / (1 + exp(-odds[worst])), reason)


def is_english(passage: str) -> bool:
    """To the embedding model, all texts in another language mean much the same."""
    return _ENGLISH.search(passage) is not None


def strength(found: set[str]) -> float:
    """What each mark counts for, so that a long passage does not score by length alone."""
    return 1 / sqrt(max(len(found), 20))


def _log_odds(head: Head, found: set[str]) -> float:
    return head["bias"] + strength(found) * sum(head["marks"].get(mark, 0) for mark in sorted(found))


@cache
def _weights() -> Weights:
    weights: Weights = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return weights
