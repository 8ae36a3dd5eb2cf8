"""From a model's answer to a value. What cannot be read is None."""

import math
import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from runtime.llm.base import Completion

SOFTENING = 3
"""A small model is nearly always sure. Its log-odds are divided by this, which keeps their order."""
_LEAST = 1e-9
_OUT_OF = re.compile(r"(?:/|\bout of\b)\s*\d+|\bscale (?:of|from) -?\d+ to \d+", re.I)
_NUMBER = re.compile(r"(?<![\w.])[-−]?\d+(?:[.,]\d+)?(?![^\W_])")
_LETTER = re.compile(r"\W*(?:(?i:option|answer)\W+)?([A-Z])(?:[).:]|\W*\Z)")
_DENIAL = re.compile(r"\b(?:not|neither|nor|never|no|none)\b|n['’]t\b", re.I)


def shares(completion: Completion, options: Sequence[str]) -> dict[str, float]:
    """How likely it was to begin with each. Empty if it was likelier to begin otherwise."""
    found = dict.fromkeys(options, 0.0)
    for token, chance in completion.odds:
        if (word := token.strip().casefold()) in found:
            found[word] += chance
    total = sum(found.values())
    return {word: chance / total for word, chance in found.items()} if total > 0.5 else {}


def from_yes_or_no(odds: Mapping[str, float], low: int, high: int) -> float:
    leaning = math.log(max(odds["yes"], _LEAST) / max(odds["no"], _LEAST)) / SOFTENING
    return round(low + (high - low) / (1 + math.exp(-leaning)), 2)


def on_scale(completion: Completion, low: int, high: int) -> float | None:
    if 0 <= low < high <= 9 and (odds := shares(completion, [str(n) for n in range(low, high + 1)])):
        return round(sum(int(digit) * chance for digit, chance in odds.items()), 2)
    said = _NUMBER.findall(_OUT_OF.sub("", completion.text))
    numbers = {float(each.replace(",", ".").replace("−", "-")) for each in said}
    return number if len(numbers) == 1 and low <= (number := numbers.pop()) <= high else None


def chosen(completion: Completion, choices: Sequence[str]) -> str | None:
    """`choices` are in the order of their letters."""
    lettered, text = dict(zip(ascii_uppercase, choices, strict=False)), completion.text.strip()
    bare = text.strip("*\"'“”‘’.! ").casefold()
    if bare.upper() in lettered and any(len(each) > 1 for each in choices):
        bare = ""  # it was asked for a letter, even where a choice is named C
    if exact := [each for each in choices if bare in (each.casefold(), each.casefold().rstrip(".!"))]:
        return exact[0]
    odds = shares(completion, [letter.casefold() for letter in lettered])
    if odds and (len(text) < 2 or _LETTER.match(text)):  # not “A mix of both.”
        return lettered[max(odds, key=odds.__getitem__).upper()]
    if (letter := _LETTER.match(text)) and letter[1] in lettered:
        return lettered[letter[1]]
    named = [each for each in choices if re.search(rf"(?<!\w){re.escape(each)}(?!\w)", text, re.I)]
    named = [each for each in named if not any(each != other and each in other for other in named)]
    if len(named) == 1 and len(named[0]) > 1 and not _DENIAL.search(bare.replace(named[0].casefold(), "")):
        return named[0]
    return None
