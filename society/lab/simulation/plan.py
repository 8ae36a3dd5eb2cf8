"""What a simulation is asked to do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from feed.debates.actions import MOST_OPEN
from feed.models import Debate
from feed.news.item import NewsItem
from runtime.validation import InvalidField
from society.roster import founding

START = datetime(2024, 1, 1, 9, tzinfo=UTC)
"""Fixed, so that a seed gives the same world on any day, and past, so that `up` can carry on from it."""
MAX_HOURS = 8760
MAX_CITIZENS = 100_000
MAX_SEED = 2**63 - 1


class News(NamedTuple):
    item: NewsItem
    source_name: str


class Timed(NamedTuple):
    """It happens at the end of the step in which its hour falls."""

    hours: float
    happen: Callable[[], object]


@dataclass(frozen=True)
class Plan:
    citizens: int
    hours: float
    seed: int
    posts: int | None = None
    news: Sequence[News] = ()
    founders: bool = False
    debates: Sequence[Debate] = ()
    """Unsaved. They open at the start."""
    timeline: Sequence[Timed] = ()
    words: bool = True

    def __post_init__(self) -> None:
        fewest = len(founding.founder_details()) if self.founders else 1
        if not fewest <= self.citizens <= MAX_CITIZENS:
            why = ", since the founders count among them" if self.founders else ""
            raise InvalidField("citizens", f"give a number from {fewest} to {MAX_CITIZENS:,}{why}.")
        if not 0 <= self.hours <= MAX_HOURS:
            raise InvalidField("hours", f"give a number from 0 to {MAX_HOURS:,}.")
        if abs(self.seed) > MAX_SEED:
            raise InvalidField("seed", "give a whole number that fits in 64 bits.")
        if (
            len({each.claim.casefold() for each in self.debates}) < len(self.debates)
            or self.debates[MOST_OPEN:]
        ):
            raise InvalidField("debates", f"give at most {MOST_OPEN}, all different.")
        if self.posts is not None and self.posts < 1:
            raise InvalidField("posts", "give a number from 1 up.")
