"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import islice

from gate.errors import Refused
from imports.tables.grid import GridTable, Unreadable
from imports.tables.headers import HEADER_SEARCH_ROWS, count_expected, usual_length
from imports.tables.text import TextFile

MAX_CELL_LENGTH = 1_000_000
_SEPARATORS = (",", ";", "\t", "|")
_SEPARATOR_LINE = re.compile(r'"?sep=([,;\t|])"?[,;\t|]*[\r\n]', re.IGNORECASE)

csv.field_size_limit(MAX_CELL_LENGTH)


class DelimitedTable(GridTable):
    def __init__(self, text: TextFile, expected: frozenset[str]) -> None:
        super().__init__(text.name)
        text.check_line_lengths()
        self._text = text
        self._stated = _SEPARATOR_LINE.match(text.start)
        self._separator = self._stated[1] if self._stated else max(_SEPARATORS, key=lambda s: self._fit(s, expected))
        self.format = "tsv" if self._separator == "\t" else "csv"
        self.implies_decimal_point = self._separator == ","
        self._find_layout(expected)

    @property
    def progress(self) -> float:
        return self._text.progress

    def _fit(self, separator: str, expected: frozenset[str]) -> tuple[int, int, int]:
        """How well the separator explains the first rows: known headers, then rows of one length, then columns."""
        rows = list(islice(self._split(StringIO(self._text.start, newline=""), separator), HEADER_SEARCH_ROWS))
        length = usual_length(rows)
        alike = sum(len(row) in (length, length - 1) and len(row) > 1 for row in rows)
        return max((count_expected(row, expected) for row in rows), default=0), alike, length

    def _grid(self) -> Iterator[list[str]]:
        with self._text.open() as file:
            if self._stated:
                file.readline()
            yield from self._split(file, self._separator)

    def _split(self, lines: Iterable[str], separator: str) -> Iterator[list[str]]:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        while True:
            try:
                yield from reader
                return
            except csv.Error as error:
                place = f"line {reader.line_num} of the file"
                if "field limit" in str(error):
                    # The reader would go on from the middle of the cell, and take its text for rows.
                    raise Refused(
                        f"{self.name} has a cell of over {MAX_CELL_LENGTH:,} characters, or a quotation mark "
                        f"that is never closed, before {place}."
                    ) from None
                yield Unreadable(f"A quotation mark is out of place or never closed. Nothing was read up to {place}.")
