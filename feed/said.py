"""Whether a text has ever been published, letter case, spaces and punctuation aside."""

import unicodedata
from hashlib import blake2b

from .models import Said

SHORTEST_BYTES = 20
"""“I agree with you” may be said again."""


def fingerprint(text: str) -> int | None:
    """Stored, so it never changes."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    plain = "".join(char for char in folded if unicodedata.category(char)[0] in "LMN").encode()
    if len(plain) < SHORTEST_BYTES:
        return None
    return int.from_bytes(blake2b(plain, digest_size=8).digest(), signed=True)


def before(text: str) -> bool:
    return (mark := fingerprint(text)) is not None and Said.objects.filter(pk=mark).exists()


def note(text: str) -> None:
    if (mark := fingerprint(text)) is not None:
        Said.objects.bulk_create([Said(mark)], ignore_conflicts=True)


def forget(text: str) -> None:
    """A fingerprint would confirm a guess at an erased text."""
    if (mark := fingerprint(text)) is not None:
        Said.objects.filter(pk=mark).delete()
