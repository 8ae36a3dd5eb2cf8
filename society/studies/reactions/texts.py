"""The texts to be tried."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from runtime.decoding import decode
from runtime.refusals import Refusal
from runtime.validation import storable

MAX_LENGTH = 50_000
MAX_BYTES = 8 * MAX_LENGTH + 4
"""Enough for that many characters in any encoding, with Windows' line ends."""
MOST = 10
_NOT_TEXT = (b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


class Text(NamedTuple):
    name: str
    body: str

    @property
    def title(self) -> str:
        """Its first line with words, past any front matter."""
        lines = re.sub(r"(?s)\A---\n.*?\n---\n", "", self.body).splitlines()
        return next((line.strip("#*_> \t") for line in lines if re.search(r"\w", line)), self.name)[:200]


def from_path(path: str | Path) -> Text:
    with Path(path).expanduser().open("rb") as file:
        return from_bytes(str(path), file.read(MAX_BYTES + 1))


def from_bytes(name: str, data: bytes) -> Text:
    body = decode(data).text
    if data.startswith(_NOT_TEXT) or "\0" in body:
        raise Refusal("not_text", f"{name} is not plain text or Markdown; save it as one of these, in UTF-8.")
    return clean(name, body)


def clean(name: str, body: str) -> Text:
    if not (body := storable(body).replace("\r", "\n")):
        raise Refusal("empty", f"{name} is empty.")
    if len(body) > MAX_LENGTH:
        raise Refusal("too_long", f"{name} is longer than {MAX_LENGTH:,} characters; try a part of it.")
    return Text(storable(name), body)


def require_some(texts: Sequence[Text]) -> None:
    if not 1 <= len(texts) <= MOST:
        raise Refusal("invalid", f"Give from 1 to {MOST} texts, not {len(texts)}.")
