"""From the bytes of any persona file to its personas. The content decides the format, not the name."""

import re
from collections.abc import Collection, Iterator

from . import cards, delimited, documents, eliza, oasis, plain, png, workbook, wunderland
from .entry import Entry, brief
from .persona import Persona, PersonaFile
from .refusals import MAX_BYTES, MAX_MEGABYTES, MAX_PERSONAS, too_large, too_many_personas, unreadable
from .scores import read_scores
from .secrets import REMOVED, secret_fields

MOST_NAMED = 20
_FENCE = re.compile(r"\s*```[\w-]*[ \t]*[\r\n]+")
_JSON_START = re.compile(r"\s*(?:\{|\[\s*[\[\]{\"\d]|//|/\*)")
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "it is an old or password-protected Office file. Save it as .xlsx or CSV",
    (b"\xff\xd8\xff", b"RIFF", b"GIF8"): "only a PNG picture can hold a character card",
}


def read_personas(data: bytes) -> PersonaFile:
    if len(data) > MAX_BYTES:
        raise too_large(f"is larger than {MAX_MEGABYTES} MB")
    personas: list[Persona] = []
    notes: list[str] = []
    unused: dict[str, None] = {}
    secrets: dict[str, None] = {}
    for entry, is_row in _entries(data, notes):
        if len(personas) == MAX_PERSONAS:
            raise too_many_personas()
        personas.append(_persona(entry, is_row))
        for label, value in entry.unread():
            found = dict.fromkeys(secret_fields(label, value))
            secrets |= found
            if label not in found:
                unused[label] = None
    if not personas:
        raise unreadable("it lists no personas")
    if secrets:
        notes.append(f"Secrets were dropped: {_some(secrets)}.")
    if unused:
        notes.append(f"Not used: {_some(unused)}.")
    return PersonaFile(personas, notes[-MOST_NAMED:])


def _entries(data: bytes, notes: list[str]) -> Iterator[tuple[Entry, bool]]:
    """Each with whether it is a table's row."""
    for signature, reason in _OTHER_FILES.items():
        if data.startswith(signature):  # type: ignore[arg-type]
            raise unreadable(reason)
    if data.startswith(workbook.SIGNATURE):
        return ((entry, True) for entry in workbook.entries(data, notes))
    is_card = data.startswith(png.SIGNATURE)
    text = _text(png.card_in(data) if is_card else data)
    if is_card or _JSON_START.match(text):
        return ((entry, False) for entry in documents.entries(text))
    return ((entry, True) for entry in delimited.entries(text, notes))


def _text(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise unreadable(f"line {line} is not UTF-8 text. Save it as UTF-8, or as .xlsx") from None
    if fence := _FENCE.match(text):  # as copied from a chat or a README
        text = text[fence.end() :].rstrip().removesuffix("```")
    if not text.strip():
        raise unreadable("it is empty")
    return text


def _persona(entry: Entry, is_row: bool) -> Persona:
    formats = (oasis,) if is_row else (cards, wunderland, oasis, eliza)
    persona: Persona = next((each for each in formats if each.recognises(entry)), plain).read(entry)
    if not persona.name:
        raise entry.fault((persona.labels.get("name", "name"),), "this is missing or empty")
    persona.scores = read_scores(entry)
    # A preset supplies whatever has no score.
    lacking = () if persona.details.get("preset") else persona.estimates.keys() - persona.scores.keys()
    persona.estimates = {trait: value for trait, value in persona.estimates.items() if trait in lacking}
    if REMOVED in str((persona.name, persona.details, persona.settings, persona.bindings)):
        persona.notes.append("What looked like a key or a webhook address was removed from its text.")
    return persona


def _some(labels: Collection[str]) -> str:
    named = ", ".join(map(brief, sorted(labels, key=str.casefold)[:MOST_NAMED]))
    return f"{named} and {len(labels) - MOST_NAMED:,} more" if len(labels) > MOST_NAMED else named
