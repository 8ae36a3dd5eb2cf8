"""Character Cards V1 to V3, and Pygmalion's names for V1's fields. Assets and lorebooks are not read."""

import re
from collections.abc import Sequence

from . import dialogue
from .entry import Entry, quoted
from .estimates import estimate
from .fitting import example, fit
from .persona import Persona
from .placeholders import MAX_LENGTH, fill

_SPECS = ("chara_card_v2", "chara_card_v3")
_PYGMALION = {
    "name": "char_name",
    "description": "char_persona",
    "scenario": "world_scenario",
    "first_mes": "char_greeting",
    "mes_example": "example_dialogue",
}
_START = re.compile("<START>", re.IGNORECASE)
_SPEAKER = re.compile(r"([^:]{1,100}):")


def recognises(entry: Entry) -> bool:
    return _has_data(entry) or entry.has("first_mes", "mes_example", "char_name", "char_persona")


def _has_data(entry: Entry) -> bool:
    data = entry.peek("data")
    return isinstance(data, dict) and (entry.has("spec", "spec_version") or "first_mes" in data)


def read(entry: Entry) -> Persona:
    if _has_data(entry):
        if (kind := entry.text("spec").lower() or _SPECS[0]) not in _SPECS:
            raise entry.fault(("spec",), f"give {' or '.join(_SPECS)}, not {quoted(kind)}")
        card = entry.part("data")
        for name in ("spec_version", *card.keys()):
            entry.raw(name)  # cards repeat their fields at the top, for older programs
    else:
        kind, card = "chara_card_v1" if entry.has("first_mes", "mes_example") else "pygmalion", entry
    persona = Persona(
        kind, entry.place, _text(card, "name"), labels={"name": card.label("name", "char_name")}
    )
    name, notes = card.text("nickname") or persona.name, persona.notes
    description, personality, system, scenario, afterword = (
        fill(_text(card, part), name, notes)
        for part in ("description", "personality", "system_prompt", "scenario", "post_history_instructions")
    )
    names = (name, persona.name)
    conversations = [
        [(speaker, fill(words, name, notes)) for speaker, words in _turns(text, names, notes)]
        for text in _START.split(_text(card, "mes_example")[:MAX_LENGTH])
        if text.strip()
    ]
    greetings = [_text(card, "first_mes"), *card.texts("alternate_greetings")]
    fit(
        persona,
        bio=description,
        prompt=[
            system,
            personality and f"Personality: {personality}",
            scenario and f"Scenario: {scenario}",
            afterword,
        ],
        examples=[
            *dialogue.replies(conversations, names, notes),
            *(example(fill(greeting, name, notes)) for greeting in greetings),
        ],
        topics=card.texts("tags", separators=",\n"),
    )
    persona.estimates = estimate(f"{personality}\n{description}")
    return persona


def _text(card: Entry, field: str) -> str:
    """Some editors write a field under both of its names."""
    other = _PYGMALION.get(field, field)
    if card.peek(other) == card.peek(field):
        card.raw(other)
    return card.text(field, other)


def _turns(conversation: str, names: Sequence[str], notes: list[str]) -> list[dialogue.Turn]:
    """A turn may take several lines. Text with no speaker at all is the character's own."""
    turns: list[tuple[str, list[str]]] = [("{{char}}", [])]
    for line in conversation.split("\n"):
        speaker = start[1].strip() if (start := _SPEAKER.match(line)) else ""
        if start and (dialogue.is_own(speaker, names) or dialogue.is_stranger(speaker)):
            turns.append((speaker, [line[start.end() :].removeprefix("**" if "**" in speaker else "")]))
        else:
            turns[-1][1].append(line)
    note = "Text above the first speaker of an example was left out, as nobody says it."
    if len(turns) > 1 and "".join(turns.pop(0)[1]).strip() and note not in notes:
        notes.append(note)
    return [(speaker, "\n".join(lines)) for speaker, lines in turns]
