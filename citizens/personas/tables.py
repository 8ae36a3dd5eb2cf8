"""From the rows of a table to entries: finding the header, and passing over what is not data."""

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


def entries(rows: Iterable[Row], header: Header, notes: list[str]) -> Iterator[Entry]:
    """`rows` are all of the table's, numbered as a spreadsheet numbers them."""
    keys = [key(label) for label in header.labels]
    if twice := next((name for name in sorted(_KNOWN) if keys.count(name) > 1), None):
        label = brief(header.labels[keys.index(twice)])
        raise fault(f"Row {header.number}", label, "two columns have this name; keep one of them")
    columns = [(index, label) for index, label in enumerate(header.labels) if keys[index]]
    name_column = keys.index(next(name for name in _NAMES if name in keys))
    cells = 0
    for number, row in enumerate(rows, 1):
        if (cells := cells + max(len(row), 1)) > MAX_CELLS:
            raise too_large(f"has more than {MAX_CELLS:,} cells")
        if number <= header.number or not "".join(row).strip():
            continue
        place, name = f"Row {number}", key(row[name_column]) if name_column < len(row) else ""
        if name == keys[name_column] and list(map(key, row)) == keys:
            continue  # two exports joined together
        if name in _SUMMARIES or (key(row[0]) in _SUMMARIES and not name):
            notes.append(f"{place} was left out, as a summary of the others.")
            continue
        _check_width(row, columns[-1][0] + 1, len(keys), place)
        yield Entry({label: row[index] if index < len(row) else "" for index, label in columns}, place)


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
