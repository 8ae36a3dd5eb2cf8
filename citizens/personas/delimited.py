"""CSV, with whichever separator a spreadsheet or a person chose, and Markdown's tables."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from . import tables
from .entry import Entry, key
from .refusals import fault

SEPARATORS = ",;\t|"
_TOP_LENGTH = 200_000
_BAR = re.compile(r"(?<!\\)\|")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def entries(text: str, notes: list[str]) -> Iterator[Entry]:
    if (found := table(text, tables.find_header, notes)) is None:
        raise tables.no_header()
    header, rows = found
    return tables.entries(rows, header, notes)


def table(
    text: str,
    find_header: Callable[[Iterable[tables.Row]], tables.Header | None],
    notes: list[str],
    separators: str = SEPARATORS,
) -> tuple[tables.Header, Iterator[tables.Row]] | None:
    """Its header, and all its rows. The separator is the first that gives the best header."""
    headers = {each: header for each in separators if (header := find_header(_top(text, each)))}
    if not headers:
        return None
    separator = max(headers, key=lambda each: headers[each].known)
    header = headers[separator]
    under = next(islice(_top(text, separator), header.number, None), [])
    is_markdown = separator == "|" and tables.is_rule(under) and "-" in "".join(under)
    return header, _markdown_rows(text, header, notes) if is_markdown else _rows(text, separator)


def _markdown_rows(text: str, header: tables.Header, notes: list[str]) -> Iterator[tables.Row]:
    """A paragraph ends the table, until its header comes again."""
    labels = [*map(key, header.labels)]
    outside: list[int] = []
    in_table, after_gap = True, False
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        row = [*map(_markdown_cell, _BAR.split(line))]
        is_paragraph = number > header.number and after_gap and len(row) == 1 and not tables.is_rule(row)
        in_table = not is_paragraph if in_table else [*map(key, row)] == labels
        after_gap = not line.strip()
        if not in_table and not tables.is_rule(row):
            outside.append(number)
        yield row if in_table else []
    tables.note(notes, "Row", outside, "left out, for standing below the table")


def _markdown_cell(cell: str) -> str:
    """Quotes mean nothing here: a bar is escaped, and a line break is a tag."""
    text = _BREAK.sub("\n", cell).replace("\\|", "|").strip()
    return bold[1] if (bold := _BOLD.fullmatch(text)) else text


def _top(text: str, separator: str) -> Iterator[tables.Row]:
    lines = io.StringIO(text[:_TOP_LENGTH], newline=None)
    with suppress(csv.Error):
        yield from islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), tables.HEADER_WITHIN)


def _rows(text: str, separator: str) -> Iterator[tables.Row]:
    # An unclosed quote would swallow the rest of the file, so a last line is added that must come out alone.
    end = "\0end"
    lines = io.StringIO(f"{text}\n{end}", newline=None)
    number = 0
    try:
        for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
            if row == [end]:
                return
            if row and row[-1].endswith(end):
                raise fault(f"Row {number}", "", "a quote is opened and never closed")
            yield row
    except csv.Error:
        problem = f"a cell is longer than {csv.field_size_limit():,} characters, or a quote is never closed"
        raise fault(f"Row {number + 1}", "", problem) from None
