"""What every format is read as."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gate.errors import Refused

SAMPLE_ROWS = 1000
MAX_COLUMNS = 2000
_SAMPLE_CHARACTERS = 8_000_000

Row = tuple[int, list[str]]


class BadRow(NamedTuple):
    """A row that gave nothing. The cause never quotes a cell; `cells` are as found, and may be personal."""

    number: int
    cause: str
    cells: Sequence[str] = ()
    column: str = ""


OnBadRow = Callable[[BadRow], object]


@dataclass
class Tally:
    """What became of the rows below the header, in the latest pass."""

    rows: int = 0
    skipped: int = 0  # empty rows, totals, footers and repeated headers
    bad: int = 0
    filtered: int = 0  # left out by a mapping

    @property
    def good(self) -> int:
        return self.rows - self.skipped - self.bad - self.filtered


class Table(ABC):
    name: str
    format: str
    header: tuple[str, ...]
    # Whether the format makes 1.234 a fraction, where no cell says otherwise.
    implies_decimal_point = True
    states_nulls = False
    sample_is_whole = False

    def __init__(self, name: str) -> None:
        self.name = name
        self.tally = Tally()

    def rows(self, on_bad_row: OnBadRow) -> Iterator[Row]:
        """One pass over the good rows, each with at least as many cells as the header."""
        tally = self.tally = Tally()

        def refuse(row: BadRow) -> None:
            tally.bad += 1
            on_bad_row(row)

        return self._read(tally, refuse)

    def __iter__(self) -> Iterator[Row]:
        """As `rows`, but the first bad row is an error."""
        return self.rows(self.stop_at)

    def stop_at(self, row: BadRow) -> None:
        raise Refused(f"{self.name}, row {row.number}: {row.cause}")

    def good_cells(self) -> Iterator[list[str]]:
        """A pass that only looks: it reports nothing and leaves the tally alone."""
        return (cells for _, cells in self._read(Tally(), lambda row: None))

    @cached_property
    def sample(self) -> list[list[str]]:
        """The first good rows. Reading it sets `sample_is_whole`."""
        rows, size = [], 0
        for cells in self.good_cells():
            rows.append(cells)
            size += len("".join(cells))
            if len(rows) == SAMPLE_ROWS or size > _SAMPLE_CHARACTERS:
                return rows
        self.sample_is_whole = True
        return rows

    @property
    @abstractmethod
    def progress(self) -> float:
        """How far the latest pass has come, from 0 to 1."""

    @abstractmethod
    def _read(self, tally: Tally, refuse: OnBadRow) -> Iterator[Row]: ...
