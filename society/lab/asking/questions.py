"""What may be asked, and reading it from a file."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from citizens.personas import delimited, tables
from citizens.personas.entry import key
from runtime.decoding import decode
from runtime.refusals import Refusal
from runtime.validation import InvalidField, clean_list, clean_name

MOST_QUESTIONS = 1000
MOST_CHOICES = 12
MAX_LENGTH = 1000
MAX_FILE_BYTES = 2**21
MAX_SCALE = 1000
_COLUMNS = ("text", "question", "statement")


class Form(NamedTuple):
    """How a question is to be answered: on a scale, by a choice, or with neither in words."""

    scale: Sequence[int] = ()
    choices: Sequence[str] = ()


def clean_form(scale: Sequence[int] | None, choices: Sequence[str] | None) -> Form:
    if scale and choices:
        raise InvalidField("choices", "give a scale or choices, not both.")
    if scale:
        whole = len(scale) == 2 and all(type(end) is int and abs(end) <= MAX_SCALE for end in scale)
        if not whole or scale[0] >= scale[1]:
            raise InvalidField("scale", f"give two whole numbers within ±{MAX_SCALE:,}, the lower first.")
    named = [
        " ".join(each.split()) for each in clean_list("choices", choices or (), most=MOST_CHOICES, limit=200)
    ]
    if choices and len({each.casefold() for each in named}) < max(2, len(named)):
        raise InvalidField("choices", "give at least two, all different.")
    return Form(list(scale or ()), named)


def clean_questions(questions: str | Sequence[str]) -> list[str]:
    listed = [questions] if isinstance(questions, str) else questions
    if len(listed) == 1 and isinstance(listed[0], str):
        return [clean_name("question", listed[0], MAX_LENGTH)]
    cleaned = clean_list("questions", listed, most=MOST_QUESTIONS, limit=MAX_LENGTH)
    if not cleaned:
        raise InvalidField("questions", "there are none.", code="empty")
    return list(dict.fromkeys(" ".join(each.split()) for each in cleaned))


def read_questions(data: bytes) -> list[str]:
    """The `text` column of a table."""
    if len(data) > MAX_FILE_BYTES:
        raise InvalidField("file", f"it is larger than {MAX_FILE_BYTES >> 20} MB.", code="file_too_large")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InvalidField("file", "it is a workbook; save it as CSV.")
    # With a tab first, a single column keeps its commas.
    found = delimited.table(decode(data).text, _find_header, [], "\t,;|")
    if found is None:
        raise InvalidField("file", "it has no questions, as no column is headed “text”.", code="no_questions")
    try:
        questions = _column(*found)
    except Refusal as refusal:
        raise InvalidField("file", refusal.message[0].lower() + refusal.message[1:]) from None
    if not questions:
        raise InvalidField("file", "it has no questions under its heading “text”.", code="no_questions")
    return clean_questions(questions)


def _find_header(top: Iterable[tables.Row]) -> tables.Header | None:
    headers = (
        tables.Header(len(row), n, row) for n, row in enumerate(top, 1) if {*map(key, row)} & {*_COLUMNS}
    )
    return next(headers, None)


def _column(header: tables.Header, rows: Iterable[tables.Row]) -> list[str]:
    keys, questions = [*map(key, header.labels)], []
    place = next(keys.index(name) for name in _COLUMNS if name in keys)
    for number, row in enumerate(rows, 1):
        if number <= header.number or tables.is_rule(row) or [*map(key, row)] == keys:
            continue
        if "".join(row[len(keys) :]).strip():
            raise Refusal(
                "invalid", f"Row {number} has more cells than the header; put quotes round its text."
            )
        if place >= len(row) or not row[place].strip():
            raise Refusal("invalid", f"Row {number} has no text; fill it in, or remove the row.")
        if len(row[place]) > MAX_LENGTH:
            raise Refusal("invalid", f"Row {number} is longer than {MAX_LENGTH:,} characters.")
        questions.append(row[place])
    return questions
