"""From the bytes of any supported source to news items."""

import re

from runtime.http import MAX_BYTES
from runtime.refusals import Refusal

from .item import NewsItem
from .json_feeds import read_json
from .refusals import not_a_feed
from .xml_feeds import read_xml

JSON_START = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*+(?:[{\[]|null\s*$)")  # past any byte order mark


def parse_news(body: bytes, *, url: str = "", content_type: str = "") -> list[NewsItem]:
    """The source's items in its own order, even those with no text. The content decides the format.

    `url` resolves relative links, and `content_type` may name the character set.
    """
    if len(body) > MAX_BYTES:
        raise Refusal("feed_too_large", "The feed is larger than 10 MB.")
    if not body.strip():
        raise not_a_feed("it is empty")
    return read_json(body, url) if JSON_START.match(body) else read_xml(body, url, content_type)
