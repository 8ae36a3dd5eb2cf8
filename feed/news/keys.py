"""The identity by which an item is recognised in a later poll or at another source."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

MAX_KEY = 64
ARXIV_ID = re.compile(
    r"(?:https?://(?:\w+\.)?arxiv\.org/abs/|oai:arxiv\.org:)([\w./-]+?\d)(?:v\d+)?", re.IGNORECASE
)
HACKER_NEWS_ID = re.compile(r"https?://news\.ycombinator\.com/item\?id=(\d+)")
WORLDWIDE_ID = re.compile(r"https?://|tag:|urn:|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)


class Marks(NamedTuple):
    """What an entry may be known by, as its feed wrote it."""

    identifier: str
    link: str
    text: str


def service_key(service: str, identifier: str) -> str:
    key = f"{service}:{identifier}"
    return key if len(key) <= MAX_KEY else _digest(key)


def entry_keys(entries: Sequence[Marks], *, home: str, feed_title: str) -> list[str]:
    """An id that different stories of one feed share tells none of them apart, and nor does such a link."""
    stories: dict[str, set[str]] = defaultdict(set)
    for identifier, link, text in entries:
        stories[identifier].add(text if link in ("", home, identifier) else link)
    entries = [
        each._replace(identifier="") if len(stories[each.identifier]) > 1 else each for each in entries
    ]
    texts: dict[str, set[str]] = defaultdict(set)
    for identifier, link, text in entries:
        if not identifier and link != home:
            texts[link].add(text)
    entries = [
        each._replace(link="") if not each.identifier and len(texts[each.link]) > 1 else each
        for each in entries
    ]
    return [entry_key(*each, home=home, feed_title=feed_title) for each in entries]


def entry_key(identifier: str, link: str, text: str, *, home: str, feed_title: str) -> str:
    """By id, else link, else text. An id such as "1" counts only within its own feed.

    Everything is given as the feed wrote it, so where the feed was read from plays no part.
    """
    name = identifier or (link if link != home else "")
    if paper := ARXIV_ID.fullmatch(name):
        return service_key("arxiv", paper[1])
    if story := HACKER_NEWS_ID.fullmatch(name):
        return service_key("hn", story[1])
    if WORLDWIDE_ID.match(name):
        return _digest(re.sub("^https:", "http:", name))
    if home or feed_title:
        return _digest(home, feed_title, name or text)
    return _digest(name, link, text)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:40]
