"""A plain row: a name, traits, and perhaps a few more columns. What is too long is refused, not cut."""

import re

from .entry import Entry, key
from .estimates import estimate
from .persona import Persona

NAMES = ("name", "display name", "full name", "persona name", "agent name", "character name", "realname")
_TEXTS = {
    "bio": ("bio", "description", "biography", "about"),
    "prompt": ("prompt", "system prompt", "base system prompt", "instructions", "persona"),
    "language": ("language",),
    "preset": ("preset", "personality preset"),
}
_USERNAMES = ("username", "handle")
_TOPICS = ("topics", "interests", "interested topics", "tags")
_EXAMPLES = re.compile(r"((voice|post)?examples?|(example|sample)?posts?)\d*")
COLUMNS = {key(name) for names in (NAMES, _USERNAMES, _TOPICS, *_TEXTS.values()) for name in names}


def recognises(entry: Entry) -> bool:
    return entry.has(*NAMES, *_USERNAMES)


def read(entry: Entry) -> Persona:
    names: tuple[str, ...] = (*NAMES, *_USERNAMES)
    persona = Persona(
        "table", entry.place, entry.text(*names), entry.text("seed_id"), entry.text(*_USERNAMES)
    )
    persona.labels["name"] = entry.label(*names)
    for detail, names in _TEXTS.items():
        if text := entry.text(*names):
            persona.details[detail], persona.labels[detail] = text, entry.label(*names)
    columns = list(filter(_EXAMPLES.fullmatch, entry.keys()))
    if examples := [post for column in columns for post in entry.texts(column, separators="|\n")]:
        persona.details["examples"], persona.labels["examples"] = examples, entry.label(*columns)
    if topics := entry.texts(*_TOPICS, separators=",;|\n"):
        persona.settings["topics"], persona.labels["topics"] = topics, entry.label(*_TOPICS)
    character = "" if isinstance(entry.peek("personality"), dict) else entry.text("personality")
    if character:
        persona.details["prompt"] = f"{persona.details.get('prompt', '')}\n\nPersonality: {character}".strip()
    words = "\n".join(persona.details.get(detail, "") for detail in ("bio", "prompt"))
    persona.estimates = estimate(words, entry.text("mbti"))
    return persona
