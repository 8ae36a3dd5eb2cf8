"""One piece of news, in the same shape whatever its source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from .keys import Marks, entry_keys
from .text import plain, shorten

MAX_TITLE = 300
MAX_SUMMARY = 1_000
MAX_TAGS = 10
MAX_TAG = 60


@dataclass(frozen=True)
class NewsItem:
    key: str
    title: str = ""
    summary: str = ""
    link: str = ""
    published: datetime | None = None
    tags: tuple[str, ...] = ()


def news_item(
    key: str,
    title: str,
    summary: str,
    link: str,
    published: datetime | None = None,
    tags: Iterable[object] = (),
) -> NewsItem:
    """An item cut to the limits, from text that is already plain."""
    distinct = dict.fromkeys(shorten(text, MAX_TAG) for tag in tags if (text := plain(tag)))
    kept = tuple(distinct)[:MAX_TAGS]
    return NewsItem(key, shorten(title, MAX_TITLE), shorten(summary, MAX_SUMMARY), link, published, kept)


def keyed(entries: Sequence[tuple[Marks, NewsItem]], *, home: str, feed_title: str) -> list[NewsItem]:
    """A feed's items with their keys, which only the whole feed can decide."""
    keys = entry_keys([marks for marks, _ in entries], home=home, feed_title=feed_title)
    return [replace(item, key=key) for (_, item), key in zip(entries, keys, strict=True)]
