"""Keeping a file's secrets out. A field is kept only if a reader asks for it, so this is the second line."""

import re
from collections.abc import Iterator

REMOVED = "[secret removed]"
MAX_DEPTH = 6
_NAME = re.compile(
    r"(secrets?|token|passw(or)?d|passphrase|credentials?|(api|private|secret|access)[ _-]?keys?"
    r"|mnemonic|cookies?|webhook([ _-]?url)?|destination)$",
    re.IGNORECASE,
)
_SHAPE = re.compile(
    r"\b(?:sk-(?=[\w-]{0,80}\d)[\w-]{20,}|(?:gh[pousr]|hf|gsk)_[A-Za-z0-9]{30,}|github_pat_\w{30,}"
    r"|xox[a-z]-[\w-]{10,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|\d{8,10}:AA[\w-]{30,}"
    r"|https://(?:discord(?:app)?\.com/api/webhooks|hooks\.slack\.com)/\S+)"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\w\s+/=]*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?"
)


def redact(text: str) -> str:
    """Without the keys and webhook addresses that have a well-known shape."""
    return _SHAPE.sub(REMOVED, text)


def secret_fields(label: str, value: object, depth: int = 0) -> Iterator[str]:
    """The names, never the values, of what looks secret within a field."""
    if value and not isinstance(value, bool | int | float) and _NAME.search(label[-40:]):
        yield label
    elif isinstance(value, dict) and depth < MAX_DEPTH:
        for name, inner in value.items():
            yield from secret_fields(f"{label}.{name[:40]}", inner, depth + 1)
