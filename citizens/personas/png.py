"""The Character Card inside a PNG. Only its text chunk is read, so no pixel is ever decoded."""

import base64
import io
import struct

from PIL import PngImagePlugin

from .refusals import MAX_BYTES, unreadable

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_KEYWORDS = (b"ccv3", b"chara")
"""The newer first: a V3 card also carries a V2 copy."""
_TEXT_CHUNKS = {b"tEXt": "latin-1", b"zTXt": "latin-1", b"iTXt": "utf-8"}
PngImagePlugin.MAX_TEXT_CHUNK = MAX_BYTES  # a card with a lorebook unpacks to more than Pillow's 1 MB


def card_in(png: bytes) -> bytes:
    """In base64, as the specification says, or as the plain JSON that some editors write."""
    file = io.BytesIO(png)
    stream = PngImagePlugin.PngStream(file)
    try:
        kind, at, length = _card_chunk(stream, file, png)
        file.seek(at)
        stream.call(kind, at, length)
        [text] = stream.im_text.values()
        card = text.encode(_TEXT_CHUNKS[kind]).strip()
        card = card if card.startswith(b"{") else base64.b64decode(card + b"==", altchars=b"-_")
    except (SyntaxError, ValueError, struct.error):  # how Pillow and base64 report damage
        card = b""
    if not card:
        raise unreadable("the character card in this picture is damaged, or too large")
    return card


def _card_chunk(stream: PngImagePlugin.PngStream, file: io.BytesIO, png: bytes) -> tuple[bytes, int, int]:
    """`Image.text` would decode the picture to reach the chunks after it, where cards usually are."""
    chunks, kind = {}, b""
    file.seek(len(SIGNATURE))
    while kind != b"IEND" and file.tell() + 8 <= len(png):
        kind, at, length = stream.read()
        if at + length > len(png):
            raise unreadable("the picture is cut off before its end")
        if kind in _TEXT_CHUNKS and (keyword := png[at : at + 6].partition(b"\0")[0].lower()) in _KEYWORDS:
            chunks[keyword] = kind, at, length
        file.seek(at + length + 4)
    for keyword in _KEYWORDS:
        if keyword in chunks:
            return chunks[keyword]
    raise unreadable("this picture holds no character card. Editors and chat apps strip it: use the original")
