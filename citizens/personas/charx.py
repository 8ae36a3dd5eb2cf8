"""The Character Card inside a .charx: a zip archive, which may follow a JPEG of the character."""

import io
import zipfile
import zlib

from .refusals import MAX_BYTES, MAX_MEGABYTES, too_large, unreadable

SIGNATURES = (b"PK\x03\x04", b"\xff\xd8\xff")
_CARD = "card.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)


def card_in(data: bytes, notes: list[str]) -> bytes | None:
    """None if this is not such an archive. Nothing else in it is unpacked."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        member = archive.getinfo(_CARD)
    except (*_DAMAGE, KeyError):
        return None
    # zipfile unpacks the other methods without a bound.
    if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise unreadable(f"its {_CARD} has a password or an unusual compression. Unpack it, and send that")
    if member.file_size > MAX_BYTES:
        raise too_large(f"unpacks to more than {MAX_MEGABYTES} MB")
    if others := sum(not each.is_dir() for each in archive.infolist()) - 1:
        notes.append(f"Other files in the archive were left out, as a seed holds only text: {others:,}.")
    try:
        with archive.open(member) as file:
            return file.read(MAX_BYTES)
    except _DAMAGE:
        raise unreadable(f"the {_CARD} in this archive is damaged") from None
