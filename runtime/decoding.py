"""From the bytes of a file that a person saved to its text. Free of Django's settings."""

from typing import NamedTuple


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(data: bytes, *, declared: str | None = None) -> Decoded:
    """As its byte-order mark says, or as UTF-8, or as it declares, or else as Western Windows saves it."""
    from bs4.dammit import UnicodeDammit

    if not data:
        return Decoded("", "utf-8")
    read = UnicodeDammit(data, user_encodings=["utf-8", declared or "utf-8", "windows-1252", "latin-1"])
    return Decoded(read.unicode_markup or "", read.original_encoding or "utf-8")
