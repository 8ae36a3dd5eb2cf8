"""The `{{char}}` and `{{user}}` of character files, which mean nothing to a citizen's model."""

import re

MAX_LENGTH = 50_000
"""Far beyond what a seed keeps. It bounds what a text full of placeholders can grow to."""
SELF = re.compile(r"\{\{(?:char|agent|agentName)\}\}|<(?:bot|char)>", re.IGNORECASE)
_OTHER = re.compile(r"\{\{(?:user\d*|name\d+)\}\}|<user>", re.IGNORECASE)
_CHOICE = re.compile(r"\{\{(?:random|pick)::?([^{},:]{0,200})[^{}]{0,500}\}\}", re.IGNORECASE)
_ANY = re.compile(r"\{\{[^{}]{0,500}\}\}")
_REMOVED = "Macros in {{double braces}} were left out, as only its own app can fill them in."


def fill(text: str, name: str, notes: list[str]) -> str:
    """A choice becomes its first option, and comments and other macros go."""
    text = SELF.sub(lambda _: name[:60], text[:MAX_LENGTH])
    text, removed = _ANY.subn("", _CHOICE.sub(r"\1", _OTHER.sub("someone", text)))
    if removed and _REMOVED not in notes:
        notes.append(_REMOVED)
    return text.strip()
