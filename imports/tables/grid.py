"""What CSV and workbooks share: a grid in which the data lies between titles, totals and footers."""

import re
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from itertools import islice

from gate.errors import Refused
from imports.tables.headers import HEADER_SEARCH_ROWS, count_expected, filled, find_header, is_figure, usual_length
from imports.tables.table import MAX_COLUMNS, BadRow, OnBadRow, Row, Table, Tally

_LONGEST_FOOTER = 50
_SUBTOTAL = re.compile(r"(?:grand |sub-?)totals?(?: ?\([\d,. ]+ records?\))?:?", re.IGNORECASE)
_TOTAL = re.compile(r"(?:totals?|count)(?: ?\([\d,. ]+ records?\))?:?", re.IGNORECASE)
_FOOTER = re.compile(r"copyright |©|confidential information|generated (?:by|on|at)|exported (?:by|on|at|from)", re.I)
# A row whose first cell starts otherwise is data at a glance, which keeps the loop quick.
_DOUBTFUL_STARTS = {"", " ", "\t", "\u00a0"} | {
    spell(start)
    for start in ("tot", "gra", "sub", "cop", "con", "cou", "gen", "exp")
    for spell in (str, str.title, str.upper)
}


class Unreadable(list[str]):
    """Stands in the grid for a row that could not be split into cells."""

    def __init__(self, cause: str) -> None:
        self.cause = cause


class GridTable(Table):
    @abstractmethod
    def _grid(self) -> Iterator[list[str]]:
        """Every row from the first, empty ones included."""

    def _find_layout(self, expected: frozenset[str]) -> None:
        top = [row and row[: MAX_COLUMNS + 2] for row in islice(self._grid(), HEADER_SEARCH_ROWS)]
        index = find_header(top, expected)
        if top and isinstance(top[0], Unreadable) and not count_expected(top[index or 0], expected):
            raise Refused(f"{self.name}, row 1: {top[0].cause}")
        if index is None:
            raise Refused(f"{self.name} has no header in its first {HEADER_SEARCH_ROWS} rows.")
        names = top[index]
        named = [position for position, name in enumerate(names) if name.strip()]
        if named[-1] >= MAX_COLUMNS:
            raise Refused(f"{self.name} has more than {MAX_COLUMNS:,} columns.")
        self.header = tuple(name.strip() or f"Column {n}" for n, name in enumerate(names[: named[-1] + 1], 1))
        self._names, self._header_number, self._first = names, index + 1, named[0]
        below = top[index + 1 :]
        # Some programs end every row but the header with a separator.
        padded = usual_length(below) == len(names) + 1 and not any(filled(row[len(names) :]) for row in below)
        self._length = len(names) + (padded and all(len(row) != len(names) for row in below))

    def _read(self, tally: Tally, refuse: OnBadRow) -> Iterator[Row]:
        length, first = self._length, self._first
        doubtful = _DOUBTFUL_STARTS | {self._names[first][:3]}
        # Rows that are the footer if nothing else follows them, and data otherwise.
        held: list[Row] = []
        number = self._header_number
        gaps: deque[int] = deque(maxlen=_LONGEST_FOOTER)
        after_gap = False
        for number, cells in islice(enumerate(self._grid(), 1), self._header_number, None):
            if len(cells) == length and cells[first][:3] not in doubtful and not after_gap:
                yield number, cells
                continue
            texts = filled(cells)
            if not isinstance(cells, Unreadable) and (not texts or cells == self._names or _is_sum(texts, _SUBTOTAL)):
                tally.skipped += 1
                gaps.append(number)
                after_gap = True
                continue
            held.append((number, cells))
            alone = len(texts) == 1 and (after_gap or len(cells) == 1 or bool(_FOOTER.match(texts[0])))
            after_gap = (alone or _is_sum(texts, _TOTAL)) and len(held) < _LONGEST_FOOTER
            if not after_gap:
                yield from self._checked(held, refuse)
                held.clear()
        start = self._footer_start(held, gaps)
        yield from self._checked(held[:start], refuse)
        tally.skipped += len(held) - start
        tally.rows = number - self._header_number

    def _footer_start(self, held: list[Row], gaps: deque[int]) -> int:
        """Where the footer begins among the last rows. A lone id is a sparse or cut-off row, not a footer."""
        signed = any(_FOOTER.match(filled(cells)[0]) for _, cells in held)
        for index, (number, cells) in enumerate(held):
            texts = filled(cells)
            prose = len(cells) < len(self.header) and " " in texts[0]
            if _is_sum(texts, _TOTAL) or _FOOTER.match(texts[0]) or (number - 1 in gaps and (signed or prose)):
                return index
        return len(held)

    def _checked(self, rows: list[Row], refuse: OnBadRow) -> Iterator[Row]:
        for number, cells in rows:
            if isinstance(cells, Unreadable):
                refuse(BadRow(number, cells.cause))
            elif len(self.header) <= len(cells) <= self._length:
                yield number, cells
            else:
                short = len(cells) < len(self.header)
                hint = "It may be cut off." if short else "A cell that holds the separator needs quotes."
                cause = f"The header has {len(self.header)} cells, but this row has {len(cells)}. {hint}"
                refuse(BadRow(number, cause, cells))


def _is_sum(texts: list[str], label: re.Pattern[str]) -> bool:
    return bool(texts and label.fullmatch(texts[0])) and all(is_figure(t) or t in ("Sum", "Count") for t in texts[1:])
