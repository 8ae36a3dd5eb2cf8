"""What counts as a word. The databases would disagree, so texts and queries reach them already split."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from runtime.validation import clean_text

MAX_QUERY = 200

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"  # Chinese and Japanese
    "\uac00-\ud7af"  # Korean, whose particles join the word before
)
_TERM = re.compile(rf"([{_UNSPACED}]+)|([a-z])(\+\+|#(?![a-z]))|([^ +#{_UNSPACED}]+)")
_SIGNS = {"++": "plusplus", "#": "sharp"}
_ORNAMENT = re.compile("[\u0300-\u036f\u20d0-\u20ff\ufe00-\ufe0f\U000e0100-\U000e01ef]")
"""Accents, and marks that only choose a glyph. Other marks are vowels."""
_END_OF_RUN = "\u01c2"
"""A letter, so that it takes a place in the index, and no phrase is found across a full stop."""


def of_query(query: str) -> list[str]:
    """A run of a script that has no spaces is one term: a phrase, whose words are its characters."""
    found = _split(clean_text("search", query, MAX_QUERY, required=False))
    return list(dict.fromkeys(term for term, _ in found))


def of_text(text: str) -> str:
    return " ".join(f"{term} {_END_OF_RUN}" if is_run else term for term, is_run in _split(text))


def named(names: Iterable[tuple[int, str]], query: str) -> list[int]:
    """The ids of the names in which each term of the query starts a word. For lists that need no index."""
    starts = [f" {term}" for term in of_query(query)]
    if not starts:
        return []
    return [pk for pk, name in names if all(map(_of_name(name).__contains__, starts))]


@lru_cache(maxsize=20_000)
def _of_name(name: str) -> str:
    return f" {of_text(name)}"


def _split(text: str) -> list[tuple[str, bool]]:
    bare = unicodedata.normalize("NFC", "".join(map(_bare, text)))
    return [
        (" ".join(run) or word or letter + _SIGNS[sign], bool(run))
        for run, letter, sign, word in _TERM.findall(bare)
    ]


@lru_cache(maxsize=20_000)
def _bare(character: str) -> str:
    """Without case or accents. Whatever is no part of a word becomes a space, even if it spells one, as ™."""
    parts = _ORNAMENT.sub("", unicodedata.normalize("NFKD", character).casefold())
    if parts in ("+", "#"):
        return parts
    return "".join(part if _is_wordlike(character) and _is_wordlike(part) else " " for part in parts)


def _is_wordlike(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"
