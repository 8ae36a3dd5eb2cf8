"""Texts as words, sentences and overlaps."""

import re
from functools import lru_cache

_WORD = re.compile(r"\w+(?:['’]\w+)*")
_SENTENCE_END = re.compile(r"""[.!?…؟।]+["'”’)]*(?=\s|$)|[。！？]+[」』”]*""")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|Mr|Mrs|Ms|Dr|St|Prof|al|U\.S)|(?:^|:\s)\d)$")
_COMMON = frozenset(
    _WORD.findall("""
    about after again all also and another any are because been before being but can can't could did does
    doing don't each even ever every for from get going good got had has have her here him his how i'm i've
    into isn't it's its just know let's like make many may maybe more most much need new nobody not now off
    once one only other our out over own really same see she should some still such sure than that that's
    the their them then there these they thing things think this those through too use using very via want
    was way well were what when where which while who why will with without would yes you you're your
    """)
)
_STEM_LENGTH = 5


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("’", "'"))


def stems(text: str) -> set[str]:
    """The words that carry a subject, cut short so that "robot" meets "robotics"."""
    return {w.removesuffix("s")[:_STEM_LENGTH] for w in words(text) if len(w) > 2 and w not in _COMMON}


def runs(text: str, length: int) -> list[tuple[str, ...]]:
    """Every stretch of `length` consecutive words."""
    found = words(text)
    return list(zip(*(found[start:] for start in range(length)), strict=False))


@lru_cache(maxsize=512)
def _trigrams(text: str) -> frozenset[int]:
    plain = " ".join(words(text))
    return frozenset(hash(plain[start : start + 3]) for start in range(len(plain) - 2))


def similarity(one: str, other: str) -> float:
    """Jaccard similarity of character trigrams, ignoring case and punctuation."""
    ours, theirs = _trigrams(one), _trigrams(other)
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs) - shared) if shared else 0.0


def sentences(text: str) -> tuple[list[str], str]:
    """The whole sentences of a text, and whatever is left unfinished after them."""
    whole, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        if not (end.group() == "." and _ABBREVIATION.search(text[start : end.start()].strip())):
            whole.append(text[start : end.end()].strip())
            start = end.end()
    return whole, text[start:].strip()


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` bytes, which bounds its tokens in any script, cut between words."""
    line = " ".join(text.split()).encode(errors="replace")
    if len(line) > limit:
        line = line[: limit - 3].rsplit(b" ", 1)[0] + "…".encode()
    return line.decode(errors="ignore")
