"""How good a draft is, for choosing among those that passed the checks."""

from collections.abc import Sequence

from .brief import Brief
from .words import stems


def merit(text: str, brief: Brief, recent: Sequence[str]) -> float:
    subject = stems(brief.thread[-1].text if brief.thread else f"{brief.title} {brief.body}")
    return min(2, len(stems(text) & subject))
