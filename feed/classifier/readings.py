"""A text with the common disguises taken off, since a model reads through them."""

import base64
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

_TAGS = {0xE0000 + code: code for code in range(0x20, 0x7F)}
"""Invisible copies of ASCII."""
_PLAIN = str.maketrans("‘’“”«»аеіорсухѕοι", '\'\'""""aeiopcyxsoi', "*`")
_LEET = str.maketrans("013457@$", "oieastas")
_MIXED_WORD = re.compile(r"[a-z][013457@$]{1,2}[a-z]")
_SPELT_OUT = re.compile(r"\b(?:[a-z][ .-]){3,40}[a-z]\b")
_TEXTING = re.compile(r"(?<![\w./-])ur?(?= )")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{24,}")


def readings(text: str) -> Iterator[str]:
    """Each in lower case, without accents, and with one space or line end between words."""
    plain = _fold(text)
    yield plain
    if _MIXED_WORD.search(plain):
        yield plain.translate(_LEET)
    for encoded in _BASE64.findall(text):
        with suppress(ValueError):
            yield _fold(base64.b64decode(f"{encoded}==").decode())


def plain_letters(text: str) -> str:
    """This changes other scripts too, so what is looked for in a reading must pass through it as well."""
    letters = unicodedata.normalize("NFKD", text.translate(_TAGS)).casefold()
    if not letters.isascii():
        letters = "".join(each for each in letters if unicodedata.category(each) not in ("Cf", "Mn"))
    return letters.translate(_PLAIN)


def _fold(text: str) -> str:
    joined = _SPELT_OUT.sub(lambda word: word[0][::2], plain_letters(text))
    joined = _TEXTING.sub(lambda word: "you" if word[0] == "u" else "your", joined)
    return "\n".join(" ".join(line.split()) for line in joined.splitlines() if line.strip())
