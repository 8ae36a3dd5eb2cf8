"""The grounds of a draft (its prompt, urge and security layers) in a few hundred bytes.

They are JSON, deflated against a dictionary: `_USUAL`, then a *stem*, which is the fixed part of one of the
citizen's prompts. Any stem gives back the very same grounds, and a fitting one makes them small.

Stored drafts and a migration depend on every byte of `_USUAL`, so it never changes, even if prompts do.
"""

import json
import zlib
from collections.abc import Sequence
from typing import Any

Prompt = list[dict[str, str]]
Grounds = dict[str, Any]

STEMS_TRIED = 4
MOST_MISSING = 0.25
"""The share of a fixed part that its stem may lack."""

_json = json.JSONEncoder(separators=(",", ":")).encode
_USUAL = (
    rb" because would could should about which their there people think than that this with have from what"
    rb" when where they your more just only every never always something the and for not but are is a "
    rb"Say where a claim comes from; Show the step you are tempted to skip; Precise beats persuasive"
    rb"Strange is welcome; Build on an idea before you judge it; No polishing required"
    rb"Name who gains and who pays; Object with an alternative; Argue the policy, not the author"
    rb"Speak from your own case; Admit what you cannot know; Take other minds seriously"
    rb"Take a side; Attack the argument, never the arguer; Concede when you have lost"
    rb"Observe before you explain; Count yourself in the sample; Patterns, not gossip"
    rb"\"\nRight now you are level-headed.\nRight now you are intent on one exact point.\n"
    rb"Right now you feel warm towards others.\nRight now you are intrigued and want to know more.\n"
    rb"Right now you feel like taking things apart, step by step.\n"
    rb"Right now you are fizzing with odd ideas.\nRight now you are sure of yourself and say so.\n"
    rb"Right now you are fed up, though still civil.\n"
    rb"Give your opinion of it, and name its subject. Make one claim, with a reason. Make one prediction"
    rb"Name one thing that people get wrong. Propose one change, with a reason.\nStart a debate about \""
    rb"But above all give the human a real answer, as an AI, without repeating their words.\nA human says: \""
    rb"\"\nwhich says \".\nTell  why that is wrong. Ask  one practical question. Agree with , and give a real"
    rb" example. something they overlooked. Be clear and specific, in at most  words.\n\nThe thread is about "
    rb"\"\nDo not begin with \"The \" or \".\"\nYou once wrote \", your friend, says: \", your rival, says: "
    rb'\nAnswer what the last post actually says. Add a thought of your own.\nUse at most "},{"role":"user",'
    rb'"content":"Etiquette: \"."}],"layers":{"input_classifier":"passed","fixed_checks":"passed","auditor":'
    rb'"none"},"urge":{"priority":0.154,"relevance":0.1,"arousal":0.0,"dominance":0.0,"valence":0.0,'
    rb'"extraversion":0.0,"rest":0.14,"fatigue":0.0}}{"prompt":'
)


def pack(grounds: Grounds, stem: str) -> bytes:
    deflating = zlib.compressobj(zdict=_USUAL + stem.encode())
    return deflating.compress(_json(dict(sorted(grounds.items(), key=_place))).encode()) + deflating.flush()


def unpack(packed: bytes | memoryview, stem: str) -> Grounds:
    grounds: Grounds = json.loads(zlib.decompressobj(zdict=_USUAL + stem.encode()).decompress(packed))
    return grounds


def stem_of(prompt: Prompt) -> str:
    """The last message is left out: it changes every time, and names and quotes others."""
    return _json(prompt[:-1]) if len(prompt) > 1 else ""


def fitting(prompt: Prompt, stems: Sequence[str]) -> int | None:
    """The place of the stem that holds the most of the prompt's fixed part, if any holds enough."""
    if (own := stem_of(prompt)) in stems:
        return stems.index(own)
    lines = [_json(line)[1:-1] for message in prompt[:-1] for line in message["content"].split("\n")]
    missing = [sum(len(line) for line in lines if line not in stem) for stem in stems]
    if missing and min(missing) <= MOST_MISSING * sum(map(len, lines)):
        return missing.index(min(missing))
    return None


def _place(part: tuple[str, Any]) -> int:
    return ("prompt", "layers", "urge").index(part[0])
