"""From what a model sent back to what it meant to say. Every answer of every provider passes through here."""

import re
from typing import NamedTuple

from runtime.llm.endings import Ending, ending_of

EMPTY = "The model's answer was empty."
ONLY_REASONING = "The model sent its reasoning and no answer."
SPENT_ON_REASONING = "The model spent all its tokens on reasoning, and was cut off before it answered."
FILTERED = "The model or its provider's filter declined to answer"
BROKEN = "The model's server broke the answer off"

_TAG = "(?:think|thinking|thought|reasoning)"
_REASONING = re.compile(rf"\A(?:\s*<({_TAG})>.*?(?:</\1>|\Z))+|\A(?:(?!<{_TAG}>).)*?</{_TAG}>", re.S | re.I)


class Unwrapped(NamedTuple):
    text: str
    unusable: str = ""


def unwrap(raw: str, finish_reason: object = None) -> Unwrapped:
    ending = ending_of(finish_reason)
    if ending in (Ending.FILTERED, Ending.BROKEN):
        word = re.sub(r"\W+", " ", str(finish_reason))[:40]
        return Unwrapped("", f"{FILTERED if ending is Ending.FILTERED else BROKEN} ({word}).")
    if text := _REASONING.sub("", raw).strip():
        return Unwrapped(text)
    if ending is Ending.LENGTH:
        return Unwrapped("", SPENT_ON_REASONING)
    return Unwrapped("", ONLY_REASONING if raw.strip() else EMPTY)
