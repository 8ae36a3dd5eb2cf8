"""From the bytes of any persona file to its personas. The content decides the format, not the name."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from runtime.decoding import decode

from . import cards, charx, delimited, documents, eliza, oasis, plain, png, tinytroupe, workbook, wunderland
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
    (b"\xff\xd8\xff", b"RIFF", b"GIF8"): "only a PNG picture or a .charx can hold a character card",
}
_NOT_WESTERN = re.compile(r"[\x80-\x9f]|[^\x00-\x7f\xa0–—…]{4}|Ã[^\x00-\x7f]|â€|\w[“”„‚†‡‰]\w")
"""What other scripts, and damaged UTF-8, look like when they are read as Windows-1252."""
_UNKNOWN_JSON = (
    "its JSON is none of these: a Wunderland config, OASIS profiles, an ElizaOS or Pygmalion character, "
    "a Character Card, a TinyTroupe agent, or objects that each have a “name”"
)


def read_personas(data: bytes) -> PersonaFile:
    if len(data) > MAX_BYTES:
        raise too_large(f"is larger than {MAX_MEGABYTES} MB")
    personas: list[Persona] = []
    notes: list[str] = []
    unread: list[tuple[str, Any]] = []
    unused: dict[str, None] = {}
    secrets: dict[str, None] = {}
    for entry, is_row in _entries(data, notes, unread):
        if len(personas) == MAX_PERSONAS:
            raise too_many_personas()
        personas.append(_persona(entry, is_row, is_first=not personas))
        for label, value in (*unread, *entry.unread()):
            found = dict.fromkeys(secret_fields(label, value))
            secrets |= found
            if label not in found:
                unused[label] = None
        unread.clear()
    if not personas:
        raise unreadable("it lists no personas")
    if secrets:
        notes.append(f"Secrets were dropped: {_some(secrets)}.")
    if unused:
        notes.append(f"Not used, as a seed has no place for them: {_some(unused)}.")
    return PersonaFile(personas, notes)


def _entries(data: bytes, notes: list[str], unread: list[tuple[str, Any]]) -> Iterator[tuple[Entry, bool]]:
    """Each with whether it is a table's row."""
    card = charx.card_in(data, notes) if data.startswith(charx.SIGNATURES) else None
    if data.startswith(png.SIGNATURE):
        card = png.card_in(data)
        notes.append("The picture itself was left out, as a seed holds only text.")
    if card is None:
        for signature, reason in _OTHER_FILES.items():
            if data.startswith(signature):  # type: ignore[arg-type]
                raise unreadable(reason)
        if data.startswith(workbook.SIGNATURE):
            return ((entry, True) for entry in workbook.entries(data, notes))
    text = _text(data if card is None else card, notes)
    if card is not None or _JSON_START.match(text):
        return ((entry, False) for entry in documents.entries(text, unread))
    return ((entry, True) for entry in delimited.entries(text, notes))


def _text(data: bytes, notes: list[str]) -> str:
    text, encoding = decode(data)
    if not encoding.startswith("utf"):
        if odd := _NOT_WESTERN.search(text):
            line = text.count("\n", 0, odd.start()) + 1
            raise unreadable(
                f"it is not UTF-8, and line {line} is not Western European text. Save it as UTF-8 or .xlsx"
            )
        notes.append("It was read as Western European text. If a letter looks wrong, save it as UTF-8.")
    if fence := _FENCE.match(text):  # as copied from a chat or a README
        text = text[fence.end() :].rstrip().removesuffix("```")
    if not text.strip():
        raise unreadable("it is empty")
    return text


def _persona(entry: Entry, is_row: bool, *, is_first: bool) -> Persona:
    formats = (oasis,) if is_row else (cards, wunderland, oasis, eliza, tinytroupe)
    reader = next((each for each in formats if each.recognises(entry)), plain)
    if is_first and reader is plain and not plain.recognises(entry):
        raise unreadable(_UNKNOWN_JSON)
    persona: Persona = reader.read(entry)
    persona.name = " ".join(persona.name.split())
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
