"""The identity by which an item is recognised in a later poll or at another source."""

import hashlib
import re

MAX_KEY = 64
ARXIV_ID = re.compile(
    r"(?:https?://(?:\w+\.)?arxiv\.org/abs/|oai:arxiv\.org:)([\w./-]+?\d)(?:v\d+)?", re.IGNORECASE
)
HACKER_NEWS_ID = re.compile(r"https?://news\.ycombinator\.com/item\?id=(\d+)")
WORLDWIDE_ID = re.compile(r"https?://|tag:|urn:|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)


def service_key(service: str, identifier: str) -> str:
    key = f"{service}:{identifier}"
    return key if len(key) <= MAX_KEY else _digest(key)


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
