"""Writing tables that a spreadsheet opens safely."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.write_bytes(as_csv(header, rows))


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]], encoding: str = "utf-8-sig") -> bytes:
    """With the mark that tells Excel it is UTF-8. A text that looks like a formula gets an apostrophe."""
    csv.writer(text := io.StringIO()).writerows([header, *([_inert(cell) for cell in row] for row in rows)])
    return text.getvalue().encode(encoding)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
