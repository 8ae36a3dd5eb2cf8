"""Whatever a source put in a field, as text or a link that is safe to store."""

import html
import re
from itertools import islice
from urllib.parse import urljoin, urlsplit

import nh3

from runtime.validation import COLOUR_CODE

MAX_LINK = 2_000
MAX_MARKUP = 50_000  # far more than any summary needs
MAX_ELEMENTS = 500  # each costs the parser as much as the depth at which it stands
OPENING_TAG = re.compile("<[A-Za-z]")
UNSTORABLE = re.compile(
    f"{COLOUR_CODE}|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffe\uffff]"
)
BLOCK_TAG = re.compile(
    r"(?=</?(?:p|br|hr|div|li|d[dt]|t[dhr]|h[1-6]|pre|blockquote|figcaption|section)\b)", re.IGNORECASE
)


def plain(value: object) -> str:
    """One line of text, or "" for anything that is not a string."""
    return " ".join(UNSTORABLE.sub("", value).split()) if isinstance(value, str) else ""


def from_html(value: object) -> str:
    markup = plain(value)[:MAX_MARKUP]
    if surplus := next(islice(OPENING_TAG.finditer(markup), MAX_ELEMENTS, None), None):
        markup = markup[: surplus.start()]
    spaced = BLOCK_TAG.sub(" ", markup)
    return plain(html.unescape(nh3.clean(spaced, tags=set())))


def shorten(text: str, limit: int) -> str:
    """Cut after a whole word where one ends near the limit."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit * 4 // 5, limit)
    return text[: space if space > 0 else limit - 1] + "…"


def web_link(value: object, base: str = "") -> str:
    """An absolute http or https link, or ""."""
    written = plain(value).replace(" ", "%20")
    try:
        link = urljoin(base, written) if written else ""
        parts = urlsplit(link)
    except ValueError:
        return ""
    return link if parts.scheme in ("http", "https") and parts.hostname and len(link) <= MAX_LINK else ""
