"""A rough guess at traits from the words that describe a persona, and from its Myers-Briggs type."""

import re
import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files

from citizens.personality import DEFAULT_TRAITS

LOW, HIGH = 0.1, 0.95
MAX_DESCRIPTION = 4_000
TYPE_WEIGHT = 2
_TOKEN = re.compile(r"[a-z]+(?:['’]t)?|[.,;:!?\n]")
_TYPE = re.compile(r"\b[EI][SN][TF][JP]\b")
_NEGATIONS = {"not", "never", "no", "nor", "hardly", "rarely", "without"}
_CLAUSE_ENDS = {*".,;:!?\n", "but", "and", "yet"}
_REACH = 3
# Each letter pair goes with one trait. None goes with honesty-humility or emotionality.
_TYPE_TRAITS = (("extraversion", "E"), ("openness", "N"), ("agreeableness", "F"), ("conscientiousness", "J"))


@cache
def _cues() -> dict[str, tuple[str, int]]:
    table = tomllib.loads(files(__package__).joinpath("cues.toml").read_text("utf-8"))
    return {
        word: (trait, sign)
        for trait, poles in table.items()
        for pole, sign in (("high", 1), ("low", -1))
        for word in poles[pole].split()
    }


def estimate(description: str, mbti: str = "") -> dict[str, float]:
    """Each net cue takes a trait a third of the way that is left from its default to `LOW` or `HIGH`."""
    description = description[:MAX_DESCRIPTION]
    evidence = _evidence(description)
    if kind := _TYPE.search(mbti.upper()) or _TYPE.search(description):
        for letter, (trait, high) in zip(kind[0], _TYPE_TRAITS, strict=True):
            evidence[trait] += TYPE_WEIGHT if letter == high else -TYPE_WEIGHT
    estimates = {}
    for trait, default in DEFAULT_TRAITS._asdict().items():
        pole = HIGH if evidence[trait] > 0 else LOW
        estimates[trait] = round(pole + (default - pole) * (2 / 3) ** abs(evidence[trait]), 2)
    return estimates


def _evidence(description: str) -> Counter[str]:
    """A word counts once, and for the other pole if it closely follows a negation."""
    cues, found, negated_until = _cues(), {}, -1
    for position, word in enumerate(_TOKEN.findall(description.lower())):
        if word in cues:
            found[word] = -1 if position <= negated_until else 1
        elif word in _CLAUSE_ENDS:
            negated_until = -1
        elif word in _NEGATIONS or word.endswith(("'t", "’t")):
            negated_until = position + _REACH
    evidence: Counter[str] = Counter()
    for word, sense in found.items():
        trait, sign = cues[word]
        evidence[trait] += sign * sense
    return evidence
