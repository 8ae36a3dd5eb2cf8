"""RSS and Atom, including arXiv's use of both."""

import io
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from xml.parsers import expat

import feedparser

from .item import NewsItem, keyed, news_item
from .keys import ARXIV_ID, Marks
from .refusals import MAX_ITEMS, not_a_feed, source_error, too_deep, too_many_categories, too_many_items
from .text import from_html, plain, web_link

MAX_DEPTH = 200
MAX_PROLOGUE = 16_000  # feedparser takes quadratic time over what precedes the root element
MAX_CATEGORIES = 500  # and over the categories of one item
ROOT = re.compile(rb"<(?:\w+:)?(rss|feed|rdf|opml|html)[\s>/]", re.IGNORECASE)
ITEM = re.compile(rb"<(?:item|entry)[\s>/]")
CATEGORY_OR_EDGE = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(?P<edge>/?)(?:item|entry)[\s>]"
    rb"|<(?:\w+:)?(?:(?P<one>category|subject)[\s>/]|(?:keywords|tags)\b(?P<many>.*?)(?:</|/>|\Z))",
    re.IGNORECASE | re.DOTALL,
)
LONG_ENTITY = re.compile(rb'<!ENTITY\s+\w+\s+"[^"]{64}')
CHARACTER_REFERENCE = re.compile(rb"&#(?:[xX]([0-9a-fA-F]{1,12})|([0-9]{1,12}));")
ARXIV_PREAMBLE = re.compile(r"^arXiv:\S+ Announce Type: \S+ Abstract: ")


def read_xml(body: bytes, url: str, content_type: str) -> list[NewsItem]:
    _check_outline(body.replace(b"\0", b""))  # without the NULs of UTF-16, its tags read as ASCII
    try:
        # Given the feed's address, feedparser would resolve ids against it too, and keys would depend on it.
        parsed = feedparser.parse(
            io.BytesIO(CHARACTER_REFERENCE.sub(_drop_if_impossible, body)),
            response_headers={"content-type": content_type} if content_type else {},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its lenient parser fails on broken markup in many undocumented ways
        raise not_a_feed("its XML is damaged") from error
    if not parsed.get("version") and not parsed.entries:
        raise not_a_feed()
    feed = parsed.feed
    own_address = next((link.get("href") for link in _parts(feed, "links") if link.get("rel") == "self"), "")
    base = web_link(url) or web_link(own_address) or web_link(feed.get("link"))
    home, title = plain(feed.get("link")), _text(feed.get("title_detail"))
    news = [
        entry for entry in parsed.entries if not plain(entry.get("arxiv_announce_type")).startswith("replace")
    ]
    return keyed([_item(entry, base) for entry in news], home=home, feed_title=title)


def _check_outline(markup: bytes) -> None:
    """Refuse what feedparser would misread or labour over."""
    root = ROOT.search(markup, 0, MAX_PROLOGUE)
    if root is None:
        raise not_a_feed()
    name = root[1].lower()
    if name == b"opml":
        raise not_a_feed("it is an OPML list of feeds, so import it in admin, at /admin/feed/source/import/")
    if name == b"html":
        raise not_a_feed("it is a web page, so look on it for the address of its RSS or Atom feed")
    if LONG_ENTITY.search(markup):
        raise not_a_feed("it declares an XML entity of 64 characters or more")
    if len(ITEM.findall(markup)) > MAX_ITEMS:
        raise too_many_items()
    _check_categories(markup)
    if not _is_well_formed(markup) and not re.search(rb"</(\w+:)?%b\s*>" % name, markup, re.IGNORECASE):
        raise not_a_feed("it is cut off before its end")


def _check_categories(markup: bytes) -> None:
    """They come one to an element, or as keywords between commas. The feed's own count as one item's."""
    counts, in_item = {False: 0, True: 0}, False
    for found in CATEGORY_OR_EDGE.finditer(markup):
        if found["edge"] is not None:
            counts[True], in_item = 0, not found["edge"]
        elif found["one"] or found["many"] is not None:
            counts[in_item] += 1 + (found["many"] or b"").count(b",")
            if counts[in_item] > MAX_CATEGORIES:
                raise too_many_categories(MAX_CATEGORIES)


def _is_well_formed(markup: bytes) -> bool:
    """Raises a refusal as soon as the elements nest too deeply."""
    open_elements = []

    def enter(name: str, attributes: object) -> None:
        open_elements.append(name)
        if len(open_elements) > MAX_DEPTH:
            raise too_deep()

    parser = expat.ParserCreate("iso-8859-1")  # only the tags matter here, and this accepts every byte
    parser.StartElementHandler = enter
    parser.EndElementHandler = lambda name: open_elements.pop()
    with suppress(expat.ExpatError):
        return bool(parser.Parse(markup, True))
    return False


def _drop_if_impossible(reference: re.Match[bytes]) -> bytes:
    """Some sites write an emoji as its two UTF-16 halves, on which feedparser gives up."""
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return b"" if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF else reference[0]


def _item(entry: Any, base: str) -> tuple[Marks, NewsItem]:
    identifier, link = plain(entry.get("id")), plain(entry.get("link"))
    if "arxiv.org/api/errors" in identifier:
        raise source_error("arXiv", plain(entry.get("summary")))
    if ARXIV_ID.fullmatch(identifier):  # its formulas hold < and >, which are not markup
        title, summary = plain(entry.get("title")), ARXIV_PREAMBLE.sub("", plain(entry.get("summary")))
    else:
        title = _text(entry.get("title_detail"))
        bodies = [entry.get("summary_detail"), *_parts(entry, "content")]
        summary = next(filter(None, map(_text, bodies)), "")
    tags = [tag.get("term") for tag in _parts(entry, "tags")]
    # feedparser offers the id when there is no link, and an id such as "1" is not a relative address.
    address = web_link(link, base if entry.get("links") else "")
    return Marks(identifier, link, f"{title} {summary}"), news_item(
        "", title, summary, address, _date(entry), tags
    )


def _parts(element: Any, name: str) -> list[dict[str, Any]]:
    """A feed's own element of the same name, such as <links>, replaces feedparser's list with text."""
    return [part for part in element.get(name) or [] if isinstance(part, dict)]


def _text(detail: Any) -> str:
    if not isinstance(detail, dict):
        return ""
    return from_html(detail.get("value")) if "html" in detail.get("type", "") else plain(detail.get("value"))


def _date(entry: Any) -> datetime | None:
    for name in ("published_parsed", "updated_parsed"):
        moment = dict.get(entry, name)  # the entry's own `get` warns when it lacks an update time
        if isinstance(moment, tuple):
            year, month, day, hour, minute, second = moment[:6]
            with suppress(ValueError):
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    return None
