"""Checks on what people type, refused in one form everywhere."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db.models import Model

from .refusals import Refusal

COLOUR_CODE = r"\x1b\[[0-9;:]*[A-Za-z]"
_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff]")
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
_UNSTORABLE = re.compile(rf"{COLOUR_CODE}|[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class InvalidField(Refusal):
    """A refusal that a form can show beside the field at fault."""

    def __init__(self, field: str, problem: str, *, code: str = "invalid") -> None:
        super().__init__(code, f"{field.replace('_', ' ').capitalize()}: {problem}")
        self.field = field
        self.problem = problem


def storable(text: str) -> str:
    """Without colour codes and what PostgreSQL, UTF-8 or XML cannot hold, and with plain line ends."""
    return _UNSTORABLE.sub("", text).replace("\r\n", "\n").strip()


def clean_text(field: str, text: str, limit: int, *, required: bool = True) -> str:
    text = storable(text)
    if required and not text:
        raise InvalidField(field, "this cannot be empty.", code="empty")
    if len(text) > limit:
        raise InvalidField(
            field, f"at most {limit:,} characters, and this has {len(text):,}.", code="too_long"
        )
    return text


def clean_name(field: str, text: str, limit: int) -> str:
    """One line that shows something. The joiners and marks that scripts and emoji need are kept."""
    shown = _UNSEEN.sub("", storable(" ".join(text.split())))
    name = clean_text(field, " ".join(shown.split()), limit)
    if all(each in _BLANK_LETTERS or unicodedata.category(each) in ("Cf", "Mn", "Zs") for each in name):
        raise InvalidField(field, "this has no visible character.", code="empty")
    return name


def clean_list(field: str, texts: Iterable[str], *, most: int, limit: int) -> list[str]:
    """Trimmed, without blanks or repeats."""
    if isinstance(texts, str):
        raise InvalidField(field, "give a list, not one text.")
    texts = list(texts) if isinstance(texts, Iterable) else [texts]
    if not all(isinstance(text, str) for text in texts):
        raise InvalidField(field, "give a list of texts.")
    cleaned = list(dict.fromkeys(filter(None, (clean_text(field, t, limit, required=False) for t in texts))))
    if len(cleaned) > most:
        raise InvalidField(field, f"at most {most}, and there are {len(cleaned)}.")
    return cleaned


def clean_number(field: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise InvalidField(field, f"give a number from {low:,} to {high:,}, not {value!r:.40}.")
    return float(value)


def not_one_of(given: object, valid: Collection[str], what: str) -> str:
    """The problem with a name, and the nearest that would do."""
    name = storable(str(given))[:60]
    nearest = get_close_matches(name.lower(), valid, n=1, cutoff=0)
    others = f" Choose from {', '.join(valid)}." if 1 < len(valid) <= 12 else ""
    return (
        f"there is no {what} “{name}”"
        + "".join(f"; the nearest is {each}" for each in nearest)
        + f".{others}"
    )


def require_valid(row: Model) -> None:
    """Refuse a row that breaks its model's own declarations."""
    try:
        row.full_clean()
    except ValidationError as error:
        field, problems = next(iter(error.message_dict.items()))
        if field == NON_FIELD_ERRORS:
            raise Refusal("invalid", problems[0]) from error
        raise InvalidField(field, problems[0]) from error


def save_valid(row: Model) -> None:
    require_valid(row)
    row.save()
