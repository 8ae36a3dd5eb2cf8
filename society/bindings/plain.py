"""Keeping text plain where Apprise's own escaping does not."""

import re

BREAK = "\N{ZERO WIDTH SPACE}"
# A link is left whole, since a backslash would become part of it.
_DISCORD = re.compile(r"(https?://[\w./?=&%#:+,@-]+)|([\\*_~`|<>\[\]#]|^-)", re.MULTILINE)


def without_mentions(text: str) -> str:
    """Every @, because platforms differ in the words that call a whole room."""
    return text.replace("@", f"@{BREAK}")


def without_tags(text: str) -> str:
    return without_mentions(text).replace("<", f"<{BREAK}")


def for_discord(text: str) -> str:
    """Discord reads every message as Markdown, and Apprise cannot switch its mentions off."""
    return without_mentions(_DISCORD.sub(lambda found: found[1] or f"\\{found[2]}", text))
