"""News that comes in when its dates say."""

from collections.abc import Sequence
from functools import partial

from feed.actions.news import ingest

from .plan import News, Timed


def by_date(news: Sequence[News]) -> tuple[list[Timed], list[News]]:
    """The dated items, the earliest at the start and the rest as far apart as they were; and the undated."""
    dated = [(each.item.published, each) for each in news if each.item.published]
    first = min((date for date, _ in dated), default=None)
    timeline = [
        Timed((date - first).total_seconds() / 3600, partial(ingest, [item], source_name=source))
        for date, (item, source) in dated
        if first
    ]
    return timeline, [each for each in news if not each.item.published]
