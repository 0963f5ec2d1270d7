"""xlsx. A sheet cannot be streamed, so its size is checked before it is loaded."""

import re
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from gate.errors import Refused
from imports.tables.grid import GridTable
from imports.tables.headers import HEADER_SEARCH_ROWS, count_expected, filled

MAX_UNPACKED_BYTES = 150 << 20
MAX_CELLS = 3_000_000
_EXACT_DIGITS = 15
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d{1,9})["'][^>/]{0,200}>""")
_ANY_CELL = re.compile(rb"[<:]c[ >/]")
_UNPLACED_CELL = re.compile(rb"c(?<=[<:]c)(?:>| (?![^>]{0,200}r=)[^>]{0,200}>)")
_ROW_NUMBER = re.compile(rb""" r=["'](\d{1,9})""")


class WorkbookTable(GridTable):
    format = "xlsx"

    def __init__(self, path: Path, name: str, expected: frozenset[str]) -> None:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

        super().__init__(name)
        self._rows_read = 0
        try:
            _check_size(path, name)
            with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
                visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
                sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in visible)
                self._sheet: Any = max(sheets, key=partial(_fit, expected=expected))
        except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, CalamineError):
            raise Refused(f"{name} is not an xlsx workbook, or is damaged.") from None
        self.sheet_name: str = self._sheet.name
        self._find_layout(expected)

    @property
    def progress(self) -> float:
        return self._rows_read / (self._sheet.end[0] + 1)

    def _grid(self) -> Iterator[list[str]]:
        for self._rows_read, cells in enumerate(_sheet_rows(self._sheet), 1):  # noqa: B020
            yield cells


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    for row in sheet.iter_rows(preserve_errors=True) if sheet.end else ():
        yield [cell if type(cell) is str else _cell_text(cell) for cell in row]


def _fit(sheet: Any, expected: frozenset[str]) -> tuple[int, bool]:
    """The sheet with the expected headers wins, else the first that holds a table and not just notes."""
    top = list(islice(_sheet_rows(sheet), HEADER_SEARCH_ROWS))
    hits = max((count_expected(row, expected) for row in top), default=0)
    return hits, sum(len(filled(row)) > 1 for row in top) > 1


def _cell_text(cell: Any) -> str:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, int | float):
        # As the spreadsheet shows it. A longer whole number keeps its exponent, so that it cannot pass for an id.
        return f"{cell:.{_EXACT_DIGITS}G}"
    if isinstance(cell, datetime) and cell.time() == time.min:
        return cell.date().isoformat()
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(getattr(cell, "value", cell))


def _check_size(path: Path, name: str) -> None:
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise Refused(f"{name} is over {MAX_UNPACKED_BYTES >> 20} MB when unpacked. Save it as CSV.")
        for member in archive.namelist():
            with archive.open(member) as content:
                if _area(content) > MAX_CELLS:
                    raise Refused(f"A sheet of {name} spans more than {MAX_CELLS:,} cells. Save it as CSV.")


def _area(sheet: IO[bytes]) -> int:
    """At least rows times columns up to the farthest filled cell: one stray cell makes the whole span take memory."""
    rows, columns, unplaced, tail = 0, {b"A"}, 0, b""
    for block in iter(partial(sheet.read, 1 << 20), b""):
        if cells := _FILLED_CELL.findall(tail + block):
            letters, numbers = zip(*cells, strict=True)
            columns.update(letters)
            rows = max(rows, *map(int, set(numbers)))
        # A cell need not state its place. It then follows the one before it, in its row.
        if _UNPLACED_CELL.search(block):
            pieces = (tail + block).split(b"row>")
            counts = [len(_ANY_CELL.findall(piece)) for piece in pieces]
            unplaced = max(unplaced, *counts)
            rows = max([rows + len(pieces), *map(int, _ROW_NUMBER.findall(block))])
        tail = block[-256:]
    width = max(sum((c - 64) * 26**n for n, c in enumerate(reversed(column[:8]))) for column in columns)
    return rows * (width + unplaced)
