"""ElizaOS character files. `knowledge` may name files, and `settings` hold secrets: neither is read."""

from collections.abc import Iterator

from . import dialogue
from .entry import Entry
from .estimates import estimate
from .fitting import example, fit
from .persona import Persona
from .placeholders import fill

_MARKS = ("messageExamples", "postExamples", "lore", "adjectives", "modelProvider")
_COMMON_MARKS = ("plugins", "system")
"""All sorts of JSON have these."""


def recognises(entry: Entry) -> bool:
    is_likely = entry.has("name") and entry.has(*_COMMON_MARKS)
    return is_likely or entry.has(*_MARKS) or isinstance(entry.peek("bio"), list)


def read(entry: Entry) -> Persona:
    name = entry.text("name")
    persona = Persona("elizaos", entry.place, name, username=entry.text("username"))
    bio, style = fill(entry.text("bio"), name, persona.notes), entry.part("style")
    adjectives = ", ".join(entry.texts("adjectives", separators=",\n"))
    directions = "\n".join([*style.texts("all"), *style.texts("post")])
    parts = [
        entry.text("system"),
        adjectives and f"Character: {adjectives}.",
        directions and f"Style:\n{directions}",
        entry.text("lore"),
    ]
    posts = [example(fill(post, name, persona.notes)) for post in entry.texts("postExamples")]
    replies = dialogue.replies(list(_conversations(entry, persona)), (name, persona.username), persona.notes)
    fit(
        persona,
        bio=bio,
        prompt=[fill(part, name, persona.notes) for part in parts],
        examples=[*posts, *replies],
        topics=entry.texts("topics", separators=",\n"),
    )
    persona.estimates = estimate(f"{adjectives}\n{bio}\n{directions}")
    return persona


def _conversations(entry: Entry, persona: Persona) -> Iterator[list[dialogue.Turn]]:
    listed = entry.raw("messageExamples") or []
    if isinstance(listed, list) and all(isinstance(each, dict) and "content" in each for each in listed):
        listed = [listed]  # one conversation, without its brackets
    for conversation in listed if isinstance(listed, list) else [None]:
        turns = conversation.get("examples") if isinstance(conversation, dict) else conversation
        if not isinstance(turns, list) or not all(isinstance(turn, dict) for turn in turns):
            raise entry.fault(("messageExamples",), "give a list of conversations, each a list of messages")
        yield [_turn(Entry(turn, entry.place, "messageExamples."), persona) for turn in turns]


def _turn(turn: Entry, persona: Persona) -> dialogue.Turn:
    is_nested = isinstance(turn.peek("content"), dict)
    text = turn.part("content").text("text") if is_nested else turn.text("content", "text")
    return turn.text("user", "name", "role"), fill(text, persona.name, persona.notes)
