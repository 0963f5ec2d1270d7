"""A mapping bound to one table: what the shapes have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from operator import itemgetter
from typing import Any, NamedTuple

from claims.values import Value
from imports.mapping.cells import Column, Problem, Reader, key_reader
from imports.mapping.columns import Columns, RowTest
from imports.mapping.hints import Hint, hint_reader
from imports.mapping.model import Subject
from imports.tables import BadRow, OnBadRow, Tally

# Raise this when a cell comes to be read differently, so that no row passes for unchanged.
_READING_VERSION = 1

Record = tuple[int, tuple[str, ...]]
Getter = int | Callable[[list[str]], str]


class Part(NamedTuple):
    """What one row says about one subject."""

    key: str
    cells: list[tuple[str, Value | None]]  # a many-valued predicate may come several times
    unread: list[str]  # predicates with a bad cell
    hints: list[Hint]
    record: str | None = None
    observed_at: datetime | None = None
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    confidence: float | None = None
    source: str | None = None


class Converted(NamedTuple):
    parts: list[Part]
    problems: list[Problem]


class SubjectColumns(NamedTuple):
    key: Column
    columns: list[Column]
    hints: list[Column]
    details: list[Column]  # named as the fields of Part


class Plan(ABC):
    subjects: list[SubjectColumns]

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self.mapping, self.table, self.types = columns.mapping, columns.table, columns.types
        self.blank_ends = self.mapping.snapshot or self.mapping.shape != "wide"
        self.headers: list[str] = []  # of a record's cells
        self._getters: list[Getter] = []
        self._keeps: RowTest | None = columns.row_test(self.mapping.filters)

    def records(self, on_bad_row: OnBadRow) -> Iterator[Record]:
        rows, pick, keeps = self.table.rows(on_bad_row), self._picker(), self._keeps
        tally = self.table.tally
        for number, row in rows:
            if keeps is None or keeps(row):
                yield number, pick(row)
            else:
                tally.filtered += 1

    def __iter__(self) -> Iterator[Record]:
        """As `records`, but the first bad row is an error."""
        return self.records(self.table.stop_at)

    def keys(self, record: Record) -> list[str | None]:
        found = [subject.key.convert(record[1][subject.key.position]) for subject in self.subjects]
        return [key if type(key) is str else None for key in found]

    def keys_of_bad_row(self, row: BadRow) -> list[str]:
        """The keys that stand in the row's key columns. In a ragged row, they may have shifted."""
        subjects = zip(self.subjects, (self.mapping, self.mapping.account), strict=False)
        places = [(columns.key, self._columns.position(subject.key)) for columns, subject in subjects if subject]
        keys = [key.convert(row.cells[place]) for key, place in places if place < len(row.cells) - 1]
        return [key for key in keys if type(key) is str]

    @abstractmethod
    def convert(self, record: Record) -> Converted: ...

    @property
    def tally(self) -> Tally:
        return self.table.tally

    @property
    def progress(self) -> float:
        return self.table.progress

    @cached_property
    def fingerprint(self) -> str:
        columns = self._columns
        read = [at for at in self._getters if isinstance(at, int)]
        settings = (
            (
                _READING_VERSION,
                self.mapping,
                str(columns.zone),
                columns.currency,
                columns.region,
                self.table.states_nulls,
            ),
            [(name, self.types[name]) for name in sorted(self._predicates())],
            [str(columns.zone_of(at)) for at in read],
            [column.name for column in self.subjects[0].details],
            [(option, choice) for (option, _), choice in columns.spellings.items()],
        )
        return sha256(repr(settings).encode(errors="replace")).hexdigest()

    @abstractmethod
    def _predicates(self) -> set[str]:
        """Those that a row may state."""

    def _place(self, getter: Getter, header: str) -> int:
        """Make room in the record for a cell, and give its position there."""
        if getter not in self._getters:
            self._getters.append(getter)
            self.headers.append(header)
        return self._getters.index(getter)

    def _column(self, name: str, at: int, read: Reader, getter: Getter | None = None) -> Column:
        header = self.table.header[at]
        position = self._place(at if getter is None else getter, header)
        return Column(name, header, position, self._columns.converter(read, at))

    def _subject(self, subject: Subject, kind: str, columns: list[Column]) -> SubjectColumns:
        found = self._columns
        key = self._column("key", found.position(subject.key), key_reader(kind, subject.prefix))
        hints = [self._column(way, found.position(name), hint_reader(way, kind)) for name, way in subject.match.items()]
        details = [self._column(name, at, found.detail_reader(name, at)) for name, at in found.details().items()]
        return SubjectColumns(key, columns, hints, details)

    def _picker(self) -> Callable[[list[str]], tuple[str, ...]]:
        if len(self._getters) > 1 and all(isinstance(getter, int) for getter in self._getters):
            return itemgetter(*self._getters)
        getters = [itemgetter(getter) if isinstance(getter, int) else getter for getter in self._getters]
        return lambda row: tuple([get(row) for get in getters])


def convert_part(
    subject: SubjectColumns, columns: Sequence[Column], cells: tuple[str, ...], problems: list[Problem]
) -> Part | None:
    """What the columns say about the subject, or None without a good key. Adds to `problems`."""
    key = subject.key.convert(cells[subject.key.position])
    if type(key) is not str:
        problems.append(key or Problem(subject.key.header, "The id is blank."))
        return None
    hints = [hint for column in subject.hints if type(hint := column.convert(cells[column.position])) is Hint]
    details = _convert_details(subject.details, cells, problems) if subject.details else {}
    if details is None:
        return Part(key, [], [column.name for column in columns], hints)
    stated: list[tuple[str, Value | None]] = []
    unread = []
    for column in columns:
        value = column.convert(cells[column.position])
        if value is None or type(value) is Value:
            stated.append((column.name, value))
        elif type(value) is list:
            stated += [(column.name, one) for one in value]
        else:
            problems.append(value)
            unread.append(column.name)
    return Part(key, stated, unread, hints, **details)


def _convert_details(columns: list[Column], cells: tuple[str, ...], problems: list[Problem]) -> dict[str, Any] | None:
    """None if any is bad: a value under the wrong dates would be a wrong claim."""
    details = {column.name: column.convert(cells[column.position]) for column in columns}
    bad = [detail for detail in details.values() if type(detail) is Problem]
    start, end = details.get("valid_from"), details.get("valid_to")
    if not bad and start and end and end <= start:
        header = next(column.header for column in columns if column.name == "valid_to")
        bad.append(Problem(header, "The end is at or before the start."))
    problems += bad
    return None if bad else details
