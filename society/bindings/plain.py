"""Keeping text plain on platforms that read markup in every message."""

import html
import re

BREAK = "\N{ZERO WIDTH SPACE}"
_TO_FULL_WIDTH = 0xFEE0
# A link is left whole, since an escape would become part of it.
_LINK = r"(https?://[\w./?=&%#:+,@-]+)"
_MARKDOWN = re.compile(_LINK + r"|([\\*_~`|<>\[\]#]|^-)", re.MULTILINE)
_OPENING_MARK = re.compile(_LINK + r"|(<|`|(?<![^\W_])[*_~](?=\S))")


def without_mentions(text: str) -> str:
    """Every @, because platforms differ in the words that call a whole room."""
    return text.replace("@", f"@{BREAK}")


def as_html(text: str) -> str:
    return html.escape(without_mentions(text), quote=False)


def as_markdown(text: str) -> str:
    return without_mentions(_MARKDOWN.sub(lambda found: found[1] or f"\\{found[2]}", text))


def as_card(text: str) -> str:
    """Teams finds its <at> tags whether or not they are escaped."""
    return as_markdown(text).replace("<", f"<{BREAK}")


def with_lookalikes(text: str) -> str:
    """For markup that has no escape: a mark that could open some is swapped for its full-width twin."""
    swapped = _OPENING_MARK.sub(lambda found: found[1] or chr(ord(found[2]) + _TO_FULL_WIDTH), text)
    return without_mentions(swapped)
