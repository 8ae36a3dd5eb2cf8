"""The report's arithmetic."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import StatisticsError, correlation


def ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def rank_correlation(pairs: Sequence[tuple[float, float]]) -> float | None:
    """Spearman's, with ties sharing their mean rank. None if either side does not vary."""
    try:
        return round(correlation(_ranks([x for x, _ in pairs]), _ranks([y for _, y in pairs])), 4)
    except StatisticsError:
        return None


def _ranks(values: Sequence[float]) -> list[float]:
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 for value in values]
