"""The Character Card inside a PNG. Only text chunks are looked at, so no pixel is ever decoded."""

import base64
import struct

from .refusals import unreadable

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_KEYWORDS = (b"ccv3", b"chara")
"""The newer first: a V3 card also carries a V2 copy."""


def card_in(png: bytes) -> bytes:
    texts, at = {}, len(SIGNATURE)
    while at + 8 <= len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        if at + 8 + length > len(png):
            raise unreadable("the picture is cut off before its end")
        if kind == b"IEND":
            break
        if kind == b"tEXt":
            keyword, _, text = png[at + 8 : at + 8 + length].partition(b"\0")
            texts[keyword.lower()] = text
        at += length + 12
    if not (encoded := next((texts[keyword] for keyword in _KEYWORDS if keyword in texts), None)):
        raise unreadable(
            "this picture holds no character card. Editors and chat apps strip it: use the original"
        )
    try:
        return base64.b64decode(encoded)
    except ValueError:
        raise unreadable("the character card in this picture is damaged") from None
