"""Many rows a subject, such as tickets or subscriptions, rolled into one record."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from typing import Any

from claims.values import ValueType
from gate.errors import Refused
from imports.mapping import cells
from imports.mapping.cells import Column, Problem
from imports.mapping.columns import SPELLING_OPTIONS, Columns
from imports.mapping.model import Subject
from imports.mapping.plan import Record, SubjectColumns
from imports.mapping.spellings import Spelled
from imports.mapping.totals import Majority, Total, make_total
from imports.mapping.wide import WidePlan
from imports.tables import BadRow, OnBadRow

# Starts a rolled-up cell that holds a cause in place of a value. No trimmed text starts with it.
_FAILED = "\x1e"


class RollupPlan(WidePlan):
    """A record has the cells of a wide plan, each as most of the subject's rows have it, and then the totals."""

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self._totals = [make_total(rollup, columns) for rollup in self.mapping.rollups]
        self._plain = list(self.subjects[0].columns)
        self.subjects[0].columns.extend(self._total_column(total) for total in self._totals)
        self._shared = self._find_shared_predicates()
        self._share_given = 0.0

    @property
    def progress(self) -> float:
        return (self.table.progress + self._share_given) / 2

    def records(self, on_bad_row: OnBadRow) -> Iterator[Record]:
        self._share_given = 0.0
        # A nameless database sorts in a temporary file, which is unlinked at once: memory stays bounded.
        with closing(sqlite3.connect("", check_same_thread=False)) as store:
            store.execute("CREATE TABLE row (key, record, number, cells, UNIQUE (key, record))")
            stored = store.executemany("REPLACE INTO row VALUES (?, ?, ?, ?)", self._keyed_rows(on_bad_row)).rowcount
            rows = store.execute("SELECT key, number, cells FROM row ORDER BY key, number")
            for _, group in groupby(rows, itemgetter(0)):
                record, count = self._roll((number, json.loads(row)) for _, number, row in group)
                self._share_given += count / stored
                # The key of a ragged row is only a guess, which spoils a total but makes no subject.
                if record[1][self.subjects[0].key.position]:
                    yield record
        self._share_given = 1.0

    def _keyed_rows(self, on_bad_row: OnBadRow) -> Iterator[tuple[str, str | None, int, str]]:
        """A row that comes again under its record id replaces the earlier one. A ragged row is stored as null."""
        key_column, at = self.subjects[0].key, self._columns.position(self.mapping.key)
        record_at = self._columns.details().get("record")
        record_id = self._columns.converter(cells.read_id, at)
        ragged: dict[str, int] = {}

        def refuse(row: BadRow) -> None:
            ragged.update(dict.fromkeys(self.keys_of_bad_row(row), row.number))
            on_bad_row(row)

        for number, row in self.table.rows(refuse):
            key, kept = key_column.convert(row[at]), self._keeps is None or self._keeps(row)
            self.tally.filtered += not kept
            if type(key) is str:
                record = None if record_at is None else record_id(row[record_at])
                yield key, record if type(record) is str else None, number, json.dumps(row)
            elif kept:
                self.tally.bad += 1
                on_bad_row(BadRow(number, key.cause if key else "The id is blank.", row, key_column.header))
        yield from ((key, None, number, "null") for key, number in ragged.items())

    def _roll(self, rows: Iterator[tuple[int, list[str] | None]]) -> tuple[Record, int]:
        subject, pick = self.subjects[0], self._picker()
        votes = {column.position: Majority(column.convert) for column in (*subject.hints, *self._plain)}
        failures: dict[Total, str] = {}
        for total in self._totals:
            total.start()
        first, count, rolled = 0, 0, [""] * len(self._getters)
        for number, row in rows:
            first, count = first or number, count + 1
            if row is None:
                failures = dict.fromkeys(self._totals, f"row {number} could not be read.")
                continue
            picked = pick(row)
            rolled[subject.key.position] = picked[subject.key.position]
            for position, vote in votes.items():
                vote.add(picked[position])
            self._add(number, row, failures)
        values = {column.position for column in self._plain}
        for position, vote in votes.items():
            if position != subject.key.position:
                # Where the rows name two companies equally often, neither is safe to match on.
                rolled[position] = vote.result(on_a_tie=None if position in values else "")
        return (first, (*rolled, *(_result(total, failures) for total in self._totals))), count

    def _add(self, number: int, row: list[str], failures: dict[Total, str]) -> None:
        kept = self._keeps is None or self._keeps(row)
        for total in self._totals:
            try:
                if kept and (total.passes is None or total.passes(row)):
                    total.add(row)
                else:
                    total.leave_out(row)
            except Refused as refusal:
                failures.setdefault(total, f"row {number}, {refusal}")

    def _subject(self, subject: Subject, kind: str, columns: list[Column]) -> SubjectColumns:
        # The ids of the rows say nothing of the one record that they become.
        return super()._subject(subject, kind, columns)._replace(details=[])

    def _spelled(self) -> Iterator[Spelled]:
        yield from super()._spelled()
        for rollup in self.mapping.rollups:
            options = [(rollup.column, SPELLING_OPTIONS.get(self._columns.type_of(rollup.predicate)))]
            options += [(rollup.by, "date_order"), (rollup.quantity, "decimal"), (rollup.interval_count, "decimal")]
            yield from (Spelled(option, self._columns.position(name)) for name, option in options if name and option)

    def _total_column(self, total: Total) -> Column:
        predicate, header = total.rollup.predicate, total.rollup.column or self.mapping.key
        # A total is always written with a decimal point, however the file is.
        readers = {
            ValueType.NUMBER: cells.number_reader("."),
            ValueType.MONEY: cells.money_reader(".", self._columns.currency, ()),
        }
        at = self._columns.position(header)
        read = readers.get(total.kind) or self._columns.value_reader(predicate, at, self.mapping.prefix)
        convert_value = cells.converter(read, header, (), cache_size=1000)

        def convert(cell: str) -> Any:
            if cell.startswith(_FAILED):
                return Problem(header, f"No {predicate} was worked out: {cell[1:]}")
            return convert_value(cell)

        self.headers.append(predicate)
        return Column(predicate, header, len(self.headers) - 1, convert)


def _result(total: Total, failures: dict[Total, str]) -> str:
    try:
        return _FAILED + failures[total] if total in failures else total.result()
    except Refused as refusal:
        return f"{_FAILED}{refusal}"
