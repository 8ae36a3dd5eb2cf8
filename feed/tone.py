"""Sentiment and controversy of an English text."""

import re
from functools import cache
from typing import NamedTuple

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from citizens.personality import clamp

HOSTILE = -0.5
"""A text whose sentiment is below this counts as hostile."""

_DISPUTE = re.compile(
    r"\b(?:wrong|disagree\w*|nonsense|false|myth|lies?|doubt\w*|unproven|overrated|hype|scam|ban(?:ned)?"
    r"|never|nobody|ridiculous|absurd|flawed|dangerous|controvers\w+|not true|no evidence|however)\b",
    re.IGNORECASE,
)


class Tone(NamedTuple):
    sentiment: float
    """From -1 to 1."""
    controversy: float
    """From 0 to 1."""


@cache
def _analyzer() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()


def tone(text: str) -> Tone:
    scores = _analyzer().polarity_scores(text)
    mixed = min(scores["pos"], scores["neg"])
    return Tone(scores["compound"], clamp(0.25 * len(_DISPUTE.findall(text)) + scores["neg"] + 2 * mixed))
