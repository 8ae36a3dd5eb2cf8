"""Other products allow longer texts than a seed holds. Whatever is cut to fit is noted."""

import re
from collections.abc import Iterable
from typing import Any

from .persona import Persona

BIO_LENGTH = POST_LENGTH = 500
PROMPT_LENGTH = 2_000
MOST_EXAMPLES = 20
MOST_TOPICS = 30
TOPIC_LENGTH = 60
_WHOLE_SENTENCES = re.compile(r".*(?:[.!?…][\"”')*]?(?=\s)|[。！？]|\S(?=\n))", re.DOTALL)


def shorten(text: str, limit: int) -> str:
    """To the end of a sentence, unless that loses more than half."""
    if len(text) <= limit:
        return text
    whole = _WHOLE_SENTENCES.match(text[:limit])
    return whole[0] if whole and whole.end() > limit / 2 else f"{text[: limit - 1].rstrip()}…"


def example(text: str, cue: str = "") -> dict[str, Any]:
    return {"cue": cue, "text": text, "reply": bool(cue)}


def fit(
    persona: Persona,
    *,
    bio: str,
    prompt: Iterable[str],
    examples: Iterable[dict[str, Any]] = (),
    topics: Iterable[str] = (),
) -> None:
    """The parts of the prompt come most important first. What the bio cannot hold goes after them."""
    short_bio = shorten(bio, BIO_LENGTH)
    overflow = bio[len(short_bio.removesuffix("…")) :].strip() if short_bio != bio else ""
    whole_prompt = "\n\n".join(filter(None, [*prompt, overflow]))
    persona.details |= {"bio": short_bio, "prompt": shorten(whole_prompt, PROMPT_LENGTH)}
    if overflow:
        persona.notes.append(f"Its bio was cut to {BIO_LENGTH} characters; the rest went to its prompt.")
    if len(whole_prompt) > PROMPT_LENGTH:
        persona.notes.append(
            f"Its prompt was cut from {len(whole_prompt):,} characters to the {PROMPT_LENGTH:,} that fit."
        )
    _fit_examples(persona, list({each["text"]: each for each in examples if each["text"]}.values()))
    topics = list(dict.fromkeys(topics))
    if kept := [topic for topic in topics if len(topic) <= TOPIC_LENGTH][:MOST_TOPICS]:
        persona.settings["topics"] = kept
    if len(kept) < len(topics):
        persona.notes.append(
            f"{len(kept)} of its {len(topics)} topics were kept: "
            f"a citizen has at most {MOST_TOPICS}, of {TOPIC_LENGTH} characters each."
        )


def _fit_examples(persona: Persona, examples: list[dict[str, Any]]) -> None:
    kept = examples[:MOST_EXAMPLES]
    persona.details["examples"] = [
        each | {part: shorten(each[part], POST_LENGTH) for part in ("cue", "text")} for each in kept
    ]
    if len(kept) < len(examples):
        persona.notes.append(
            f"The first {len(kept)} of its {len(examples)} voice examples were kept: a seed holds no more."
        )
    if persona.details["examples"] != kept:
        persona.notes.append(f"Its long voice examples were cut to {POST_LENGTH} characters.")
