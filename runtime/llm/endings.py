"""How an answer ended, from the word that its server gave for it."""

import re
from enum import Enum, auto


class Ending(Enum):
    FINISHED = auto()
    LENGTH = auto()
    FILTERED = auto()
    BROKEN = auto()
    """By a fault, or for a reason that is not known here. Nobody can say that the answer is whole."""


_WORDS = {
    Ending.FILTERED: re.compile(r"filter|safety|refus|block|prohibit|recit|spii|sensitive|guard|moderat"),
    Ending.LENGTH: re.compile(r"length|max\w*tokens?|token_limit|context|^limit$"),
    Ending.FINISHED: re.compile(
        r"^(?:$|stop|end|eo[sgt]|complete|finish|done|normal|success|none|null|unknown|tool_(?:call|use)"
        r"|function_call)"
    ),
}


def ending_of(word: object) -> Ending:
    said = str(word or "").lower()
    return next((ending for ending, words in _WORDS.items() if words.search(said)), Ending.BROKEN)
