"""Character Cards V1 to V3. A card's `assets` and lorebook are not read."""

import re
from collections.abc import Iterator
from typing import Any

from .entry import Entry, quoted
from .estimates import estimate
from .fitting import example, fit
from .persona import Persona
from .placeholders import MAX_LENGTH, SELF, fill

_SPECS = ("chara_card_v2", "chara_card_v3")
_START = re.compile("<START>", re.IGNORECASE)


def recognises(entry: Entry) -> bool:
    has_data = isinstance(entry.peek("data"), dict) and entry.has("spec", "spec_version")
    return has_data or entry.has("first_mes", "mes_example")


def read(entry: Entry) -> Persona:
    if entry.has("data"):
        if (kind := entry.text("spec").lower() or _SPECS[0]) not in _SPECS:
            raise entry.fault(("spec",), f"give {' or '.join(_SPECS)}, not {quoted(kind)}")
        card = entry.part("data")
        for name in ("spec_version", *card.keys()):
            entry.raw(name)  # cards repeat their fields at the top, for older programs
    else:
        kind, card = "chara_card_v1", entry
    persona = Persona(kind, entry.place, card.text("name"), labels={"name": card.label("name")})
    name = card.text("nickname") or persona.name
    description, personality, system, scenario, afterword = (
        fill(card.text(part), name)
        for part in ("description", "personality", "system_prompt", "scenario", "post_history_instructions")
    )
    greetings = [card.text("first_mes"), *card.texts("alternate_greetings")]
    fit(
        persona,
        bio=description,
        prompt=[
            system,
            personality and f"Personality: {personality}",
            scenario and f"Scenario: {scenario}",
            afterword,
        ],
        examples=[*_replies(card.text("mes_example"), name), *(example(fill(g, name)) for g in greetings)],
        topics=card.texts("tags", separators=",\n"),
    )
    persona.estimates = estimate(f"{personality}\n{description}")
    return persona


def _replies(dialogue: str, name: str) -> Iterator[dict[str, Any]]:
    """The character's own turns, each with what it answers. A turn may take several lines."""
    speakers = rf"^[ \t]*({SELF.pattern}|{re.escape(name[:60])}|\{{\{{user\}}\}}|<user>|user|you):"
    for conversation in _START.split(dialogue[:MAX_LENGTH]):
        unattributed, *turns = re.split(speakers, conversation, flags=re.IGNORECASE | re.MULTILINE)
        if not turns:
            yield example(fill(unattributed, name))
        cue = ""
        for speaker, words in zip(turns[::2], turns[1::2], strict=True):
            is_own = speaker.casefold() == name.casefold() or SELF.fullmatch(speaker)
            if is_own:
                yield example(fill(words, name), cue)
            cue = "" if is_own else fill(words, name)
