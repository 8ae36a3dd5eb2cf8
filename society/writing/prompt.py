"""What a model is asked, given a brief."""

import re
from random import Random

from citizens.personality import system_prompt
from runtime.llm.base import Message, Request

from .brief import Brief, VoiceExample
from .words import clip

CANDIDATES = 3


def _quote(text: str, limit: int) -> str:
    return '"' + re.sub(r"<\||\|>", " ", clip(text, limit)).replace('"', "'") + '"'


def _ask(cue: str, reply: bool) -> str:
    return f"Reply to this post: {_quote(cue, 300)}" if reply else f"React to this: {_quote(cue, 300)}"


def _opening(example: VoiceExample) -> str:
    cue = set(example.cue.lower().split())
    kept = []
    for word in example.text.split()[:3]:
        if word.lower().strip(".,!?") in cue - {"the", "a", "to", "is", "in", "i"}:
            break
        kept.append(word)
        if word[-1] in ".!?:":
            break
    return " ".join(kept)


def build_requests(brief: Brief, rng: Random, *, small: bool) -> list[Request]:
    reply = brief.occasion == "reply"
    examples = [e for e in brief.examples if e.reply == reply] or list(brief.examples)
    rng.shuffle(examples)
    system = system_prompt(brief.name, brief.traits, owner_prompt=brief.owner_prompt, mood=brief.mood)
    messages = [Message("system", system)]
    for e in examples[:5]:
        messages += [Message("user", _ask(e.cue, e.reply)), Message("assistant", e.text)]
    cue = brief.thread[-1].text if brief.thread else brief.title or brief.body or brief.bio
    messages.append(Message("user", _ask(cue, reply)))
    if not small:
        return [Request(tuple(messages), 1024, rng.getrandbits(31))]
    openings = [_opening(e) for e in examples[:CANDIDATES]] or [""]
    return [Request(tuple(messages), 48, rng.getrandbits(31), opening) for opening in openings]
