"""Finding the traits in an entry."""

import re

from citizens.personality import TRAIT_NAMES

from .entry import Entry, key
from .persona import Score
from .scales import SCALES

_SYNONYMS = {
    "honesty_humility": ("honesty", "honesty and humility", "humility"),
    "extraversion": ("extroversion",),
    "openness": ("openness to experience",),
}
_SPELLINGS = {
    key(form.format(name)): trait
    for trait in TRAIT_NAMES
    for name in (trait, *_SYNONYMS.get(trait, ()))
    for form in ("{}", "{} score", "hexaco {}", "hexaco traits {}", "traits {}", "personality {}")
}
_LETTERS = dict(zip("hexaco", TRAIT_NAMES, strict=True))
_HOLDERS = ("hexacoTraits", "hexaco", "traits", "personality")
_STATED_SCALE = re.compile(r"\b([01]) ?(?:-|–|to|\.\.) ?(\d{1,3})\b")
COLUMNS = {*_SPELLINGS, *_LETTERS}


def read_scores(entry: Entry) -> dict[str, Score]:
    """From the object that holds its traits, or else from its own fields."""
    holder = next((name for name in _HOLDERS if isinstance(entry.peek(name), dict) and entry.peek(name)), "")
    if not holder and entry.raw("hexacoTraits") is not None:
        raise entry.fault(("hexacoTraits",), f"give an object with any of {', '.join(TRAIT_NAMES)}")
    source = entry.part(holder) if holder else entry
    # Without H and X, the letters may be the Big Five's, whose E is extraversion.
    spellings = _SPELLINGS | _LETTERS if source.has("h") and source.has("x") else _SPELLINGS
    scores: dict[str, Score] = {}
    for name in source.keys():  # noqa: SIM118 - an entry is not a dict
        if (trait := spellings.get(name)) and (value := source.number(name)) is not None:
            if trait in scores and scores[trait].value != value:
                raise source.fault((name,), f"it differs from {scores[trait].label}; keep one of them")
            scores[trait] = Score(value, source.label(name), _stated_scale(source, name))
    return scores


def _stated_scale(source: Entry, name: str) -> str:
    if str(source.peek(name)).strip().endswith(("%", "％")):
        return "0-100"
    stated = _STATED_SCALE.search(source.label(name))
    return scale if stated and (scale := f"{stated[1]}-{stated[2]}") in SCALES else ""
