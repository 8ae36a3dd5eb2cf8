"""ElizaOS character files. `knowledge` may name files, and `settings` hold secrets: neither is read."""

from collections.abc import Iterator
from typing import Any

from .entry import Entry, key
from .estimates import estimate
from .fitting import example, fit
from .persona import Persona
from .placeholders import SELF, fill

_MARKS = ("messageExamples", "postExamples", "lore", "adjectives", "modelProvider", "plugins", "system")


def recognises(entry: Entry) -> bool:
    return entry.has(*_MARKS) or isinstance(entry.peek("bio"), list)


def read(entry: Entry) -> Persona:
    name = entry.text("name")
    persona = Persona("elizaos", entry.place, name, username=entry.text("username"))
    bio, style = fill(entry.text("bio"), name), entry.part("style")
    adjectives = ", ".join(entry.texts("adjectives", separators=",\n"))
    directions = "\n".join([*style.texts("all"), *style.texts("post")])
    parts = [
        entry.text("system"),
        adjectives and f"Character: {adjectives}.",
        directions and f"Style:\n{directions}",
        entry.text("lore"),
    ]
    posts = [example(fill(post, name)) for post in entry.texts("postExamples")]
    fit(
        persona,
        bio=bio,
        prompt=[fill(part, name) for part in parts],
        examples=[*posts, *_replies(entry, name)],
        topics=entry.texts("topics", separators=",\n"),
    )
    persona.estimates = estimate(f"{adjectives}\n{bio}\n{directions}")
    return persona


def _replies(entry: Entry, name: str) -> Iterator[dict[str, Any]]:
    """The character's own turns, each with what it answers."""
    conversations = entry.raw("messageExamples") or []
    for conversation in conversations if isinstance(conversations, list) else [None]:
        turns = conversation.get("examples") if isinstance(conversation, dict) else conversation
        if not isinstance(turns, list) or not all(isinstance(turn, dict) for turn in turns):
            raise entry.fault(("messageExamples",), "give a list of conversations, each a list of messages")
        cue = ""
        for turn in (Entry(each, entry.place, "messageExamples.") for each in turns):
            is_plain = isinstance(turn.peek("content"), str)
            text = fill(turn.text("content") if is_plain else turn.part("content").text("text"), name)
            speaker = turn.text("user", "name")
            is_own = (key(speaker) or speaker) in {key(name) or name, "agent", "assistant"} or SELF.fullmatch(
                speaker
            )
            if is_own:
                yield example(text, cue)
            cue = "" if is_own else text
