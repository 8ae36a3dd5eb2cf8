"""From the rows of a table to entries: finding the header, and passing over what is not data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from runtime.refusals import Refusal

from . import oasis, plain, scores
from .entry import Entry, brief, key
from .refusals import fault, too_large, unreadable

HEADER_WITHIN = 50
MAX_CELLS = 5_000_000
_KNOWN = plain.COLUMNS | oasis.COLUMNS | scores.COLUMNS
_NAMES = [*map(key, plain.NAMES), "username", "handle"]
_SUMMARIES = {"total", "totals", "grandtotal", "sum", "average", "mean"}
_RULE = re.compile(r"[\s:+|=_–—─-]*")

Row = Sequence[str]


class Header(NamedTuple):
    known: int
    """How many of its columns mean something here."""
    number: int
    labels: Row


def find_header(top: Iterable[Row]) -> Header | None:
    """The row with a name column and the most known ones. Titles and export details may stand above it."""
    keyed = [(number, row, set(map(key, row))) for number, row in enumerate(top, 1)]
    headers = [Header(len(keys & _KNOWN), number, row) for number, row, keys in keyed if keys & set(_NAMES)]
    return max(headers, key=lambda header: header.known, default=None)


def no_header() -> Refusal:
    return unreadable(
        "it is not JSON or a PNG card, and as a table it has no column called “name” "
        f"in its first {HEADER_WITHIN} rows"
    )


def entries(
    rows: Iterable[Row], header: Header, notes: list[str], *, is_typed: bool = True
) -> Iterator[Entry]:
    """`rows` are all of the table's, numbered as a spreadsheet numbers them.

    Only in a table that `is_typed` can a cell slip into the next column. A row costs its own length,
    whatever the header's.
    """
    keys = [key(label) for label in header.labels]
    labels = _distinct_labels(header, keys)
    known = {label: "" for index, label in labels.items() if keys[index] in _KNOWN}
    name_column, named = keys.index(next(name for name in _NAMES if name in keys)), max(labels) + 1
    cells, above, summaries = 0, [], []
    nameless: set[int] = set()
    for number, row in enumerate(rows, 1):
        if (cells := cells + max(len(row), 1)) > MAX_CELLS:
            raise too_large(f"has more than {MAX_CELLS:,} cells")
        if number == header.number or is_rule(row):
            continue
        if number < header.number:
            above.append(number)
            continue
        place, name = f"Row {number}", key(row[name_column]) if name_column < len(row) else ""
        if name == keys[name_column] and list(map(key, row[: len(keys)])) == keys:
            continue  # two exports joined together
        if name in _SUMMARIES or (key(row[0]) in _SUMMARIES and not name):
            summaries.append(number)
            continue
        if is_typed:
            _check_width(row, named, len(keys), place)
        filled = {index: cell for index, cell in enumerate(row) if cell.strip()}
        nameless.update(index + 1 for index in filled if index not in labels)
        yield Entry(known | {labels[index]: cell for index, cell in filled.items() if index in labels}, place)
    note(notes, "Row", above, "left out, for standing above the header")
    note(notes, "Row", summaries, "left out, as a summary of the others")
    note(notes, "Column", sorted(nameless), "left out, for having no name")


def is_rule(row: Row) -> bool:
    """Empty, or only a line, such as the dashes under Markdown's header."""
    return bool(_RULE.fullmatch("".join(row)))


def _distinct_labels(header: Header, keys: list[str]) -> dict[int, str]:
    """By column. Of several called "example", the second is "example 2"."""
    labels: dict[int, str] = {}
    seen: Counter[str] = Counter()
    for index, (label, name) in enumerate(zip(header.labels, keys, strict=True)):
        seen[name] += 1
        if name in _KNOWN and seen[name] > 1:
            raise fault(f"Row {header.number}", brief(label), "two columns have this name; keep one of them")
        if name:
            labels[index] = label if seen[name] == 1 else f"{label} {seen[name]}"
    return labels


def note(notes: list[str], kind: str, numbers: list[int], fate: str) -> None:
    if len(numbers) == 1:
        notes.append(f"{kind} {numbers[0]} was {fate}.")
    elif numbers:
        last = numbers[-1] if len(numbers) <= 6 else f"{len(numbers) - 5:,} more"
        notes.append(f"{kind}s {', '.join(map(str, numbers[:-1][:5]))} and {last} were {fate}.")


def _check_width(row: Row, named: int, width: int, place: str) -> None:
    if len(row) > width and "".join(row[named:]).strip():
        problem = (
            f"it has {len(row)} cells, and the header has {width}. Put quotes round any text or "
            "decimal comma that holds the separator, and give every column a name"
        )
        raise fault(place, "", problem)
    if len(row) == 1 and named > 2:
        raise fault(
            place, "", f"it has 1 cell, and the header has {width}. Check its separators, or remove it"
        )
