"""Keeping text plain on platforms that read markup in every message."""

import html
import re

BREAK = "\N{ZERO WIDTH SPACE}"
_TO_FULL_WIDTH = 0xFEE0
# A link is left whole, since an escape would become part of it.
_IN_LINK = r"[\w./?=&%#:+,@~!$;'*-]"
_LINK = rf"(https?://\w(?:{_IN_LINK}|\({_IN_LINK}*\)|\[{_IN_LINK}*\](?!\())+(?<![.,:;!?'*~]))"
_MARK = r"[\\*_~`|<>\[\]#]"
_MARKDOWN = re.compile(rf"{_LINK}|({_MARK}|^-)", re.MULTILINE)
_DISCORD = re.compile(rf"{_LINK}(?=(\S*))|({_MARK}|^-)|@", re.MULTILINE)
_OPENING_MARK = re.compile(_LINK + r"|(<|`|(?<![^\W_])[*_~](?=\S))")


def without_mentions(text: str) -> str:
    """Every @, because platforms differ in the words that call a whole room."""
    return text.replace("@", f"@{BREAK}")


def as_html(text: str) -> str:
    return html.escape(without_mentions(text), quote=False)


def for_discord(text: str) -> str:
    """Discord reads a link up to the next space, escapes and all, unless it stands in angle brackets."""

    def escape(found: re.Match[str]) -> str:
        link, rest, mark = found.groups()
        if not link:
            return f"\\{mark}" if mark else without_mentions("@")
        link = re.sub("@(?=everyone|here)", "%40", link)
        return f"<{link}>" if re.search(_MARK, rest) else link

    return _DISCORD.sub(escape, text)


def as_card(text: str) -> str:
    """Teams finds its <at> tags whether or not they are escaped."""
    escaped = _MARKDOWN.sub(lambda found: found[1] or f"\\{found[2]}", text)
    return without_mentions(escaped).replace("<", f"<{BREAK}")


def with_lookalikes(text: str) -> str:
    """For markup that has no escape: a mark that could open some is swapped for its full-width twin."""
    swapped = _OPENING_MARK.sub(lambda found: found[1] or chr(ord(found[2]) + _TO_FULL_WIDTH), text)
    return without_mentions(swapped)
