"""OPML: the list of subscriptions that a feed reader exports."""

import re
from typing import NamedTuple

import listparser
from bs4.dammit import EncodingDetector

from runtime.decoding import decode
from runtime.refusals import Refusal

from .text import plain

MAX_MEGABYTES = 2
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
MAX_OUTLINES = 2_000
# listparser reads XML as HTML, in which the "&reg" of "?a=1&region=eu" is a character.
BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,32};)")


class ListedFeed(NamedTuple):
    title: str
    url: str
    categories: list[str]


def read_opml(body: bytes) -> list[ListedFeed]:
    """Each address once, in file order, with the outlines around it as its categories."""
    if len(body) > MAX_BYTES:
        raise Refusal("opml_too_large", f"The file is larger than {MAX_MEGABYTES} MB.")
    text = decode(body, declared=EncodingDetector.find_declared_encoding(body)).text
    text = text.replace("\xa0", " ")  # pasted from a page, one between attributes would lose that feed
    if not re.search(r"<opml[\s>]", text, re.IGNORECASE):
        raise Refusal(
            "not_opml",
            "This is not an OPML file. Export your subscriptions from a feed reader, "
            "or add a single feed by its address.",
        )
    if not re.search(r"</opml\s*>", text, re.IGNORECASE):
        raise Refusal("not_opml", "This OPML file is cut off before its end.")
    if text.lower().count("<outline") > MAX_OUTLINES:
        raise Refusal("opml_too_large", f"The file lists more than {MAX_OUTLINES:,} feeds and folders.")
    try:
        # As bytes, because listparser downloads a text that starts like an address.
        feeds = listparser.parse(BARE_AMPERSAND.sub("&amp;", text).encode(errors="replace")).feeds
    except Exception as error:  # it fails on stray tags in several undocumented ways
        raise Refusal("not_opml", "This OPML file is damaged.") from error
    if not feeds:
        raise Refusal("no_feeds", "This OPML file lists no feeds: none of its outlines has an xmlUrl.")
    return [ListedFeed(plain(feed.title), plain(feed.url), _categories(feed.categories)) for feed in feeds]


def _categories(paths: list[list[str]]) -> list[str]:
    return list(dict.fromkeys(filter(None, (plain(folder) for path in paths for folder in path))))
