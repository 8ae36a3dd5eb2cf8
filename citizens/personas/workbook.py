"""Excel workbooks. Formulas give the value that they were saved with, and links are not followed."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from runtime.refusals import Refusal

from . import tables
from .entry import Entry, quoted
from .refusals import too_large, unreadable

SIGNATURE = b"PK\x03\x04"
MAX_UNPACKED_MEGABYTES = 60
MAX_SHEETS = 50
_MARGIN = 20
"""Columns looked at past the header's last. Formatting alone can stretch a row to 16,384."""


def entries(data: bytes, notes: list[str]) -> Iterator[Entry]:
    """From the visible sheet with the best header."""
    try:
        every = _open(data).worksheets
        sheets = [sheet for sheet in every if sheet.sheet_state == "visible"][:MAX_SHEETS]
        tops = [(sheet, tables.find_header(islice(_rows(sheet), tables.HEADER_WITHIN))) for sheet in sheets]
        if not (found := [(sheet, header) for sheet, header in tops if header]):
            raise tables.no_header()
        sheet, header = max(found, key=lambda pair: pair[1].known)
        if len(every) > 1:
            notes.append(
                f"Only the sheet {quoted(sheet.title)} was read. Save any other as a file of its own."
            )
        yield from tables.entries(_rows(sheet, len(header.labels) + _MARGIN), header, notes, is_typed=False)
    except Refusal:
        raise
    except Exception as error:  # a damaged workbook fails in zipfile, XML or openpyxl, in many ways
        raise unreadable("the workbook or archive is damaged") from error


def _open(data: bytes) -> Any:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise unreadable(
                "it is an archive, but not an .xlsx workbook or a .charx. Save a sheet as .xlsx or CSV, "
                "or take the persona file out of it"
            )
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_MEGABYTES * 2**20:
            raise too_large(f"unpacks to more than {MAX_UNPACKED_MEGABYTES} MB")
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)


def _rows(sheet: Any, width: int = 0) -> Iterator[tables.Row]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would hide rows
    for row in sheet.iter_rows(values_only=True):
        cells = ["" if cell is None else str(cell) for cell in row[: width or None]]
        yield cells if any(cells) else []
