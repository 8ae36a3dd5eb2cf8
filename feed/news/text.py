"""Whatever a source put in a field, as text or a link that is safe to store."""

import html
import re
from urllib.parse import urljoin, urlsplit

import nh3

MAX_LINK = 2_000
MAX_MARKUP = 50_000  # far more than any summary needs, and deep HTML is slow to parse
UNSTORABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
BLOCK_TAG = re.compile(
    r"(?=</?(?:p|br|hr|div|li|d[dt]|t[dhr]|h[1-6]|pre|blockquote|figcaption|section)\b)", re.IGNORECASE
)


def plain(value: object) -> str:
    """One line of text, or "" for anything that is not a string."""
    return " ".join(UNSTORABLE.sub("", value).split()) if isinstance(value, str) else ""


def from_html(value: object) -> str:
    spaced = BLOCK_TAG.sub(" ", plain(value)[:MAX_MARKUP])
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
