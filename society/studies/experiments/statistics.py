"""Student's t, and Holm's correction."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean, stdev
from typing import Any

ALPHA = 0.05


def within(t: float, freedom: int) -> float:
    """The chance that |T| is below t, by the finite series that a whole number of degrees allows."""
    angle, odd = math.atan(abs(t) / math.sqrt(freedom)), freedom % 2
    term, total = math.cos(angle) if odd else 1.0, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total


@cache
def critical(freedom: int) -> float:
    low, high = 0.0, 100.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if within(middle, freedom) < 1 - ALPHA else (low, middle)
    return high


def interval(values: Sequence[float]) -> dict[str, Any]:
    """The mean and its 95% interval. One value gives no interval."""
    mean, count = fmean(values), len(values)
    if count == 1:
        return {"mean": _tidy(mean), "low": None, "high": None, "runs": 1}
    margin = critical(count - 1) * stdev(values) / math.sqrt(count)
    return {"mean": _tidy(mean), "low": _tidy(mean - margin), "high": _tidy(mean + margin), "runs": count}


def p_value(differences: Sequence[float]) -> float:
    """Two-sided. Differences that are all the same have no spread to judge by, and get a sign test."""
    mean, count = fmean(differences), len(differences)
    if len(set(differences)) == 1:
        return 0.5 ** (count - 1) if mean else 1.0
    return max(0.0, 1 - within(mean / stdev(differences) * math.sqrt(count), count - 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted, so that the chance of even one false finding among them all is at most `ALPHA`."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[place] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[place]))
    return adjusted


def _tidy(number: float) -> float:
    return round(number, 6) + 0.0
