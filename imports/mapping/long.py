"""One value a row, beside the name of what it is: claim rows, and field histories."""

from collections.abc import Iterator

from claims.values import ValueType
from imports.mapping.cells import Column, Problem
from imports.mapping.columns import SPELLING_OPTIONS, Columns, RowTest
from imports.mapping.plan import Converted, Part, Plan, Record, convert_part
from imports.mapping.spellings import Spelled
from imports.tables import header_key
from imports.tables.json_records import NULL

_REMEMBERED_NAMES = 5000


class LongPlan(Plan):
    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        mapping = self.mapping
        columns.position(mapping.key)
        self._name_at, self._value_at = columns.position(mapping.predicate), columns.position(mapping.value)
        for predicate in mapping.fields.values():
            columns.type_of(predicate)
        self._fields = mapping.fields or {name: name for name in self.types}
        self._folded_fields = {header_key(field): predicate for field, predicate in self._fields.items()}
        self._named: dict[str, str | None] = dict(self._fields)
        if mapping.shape == "history":
            self._keeps = self._only_mapped_fields(self._keeps)
        columns.decide(self._spelled())
        self.subjects = [self._subject(mapping, mapping.kind, [])]
        self._name_position = self._place(self._name_at, self.table.header[self._name_at])
        self._values = {predicate: [self._value_column(predicate)] for predicate in sorted(self._predicates())}

    def convert(self, record: Record) -> Converted:
        cells = record[1]
        problems: list[Problem] = []
        predicate = self._predicate_of(cells[self._name_position])
        if predicate is None:
            problems.append(Problem(self.headers[self._name_position], "There is no predicate of this name."))
        part = convert_part(self.subjects[0], self._values[predicate] if predicate else (), cells, problems)
        if part and part.cells and (gap := self._find_gap(part, cells)):
            problems.append(gap)
            part = Part(part.key, [], [part.cells[0][0]], part.hints)
        return Converted([part] if part else [], problems)

    def _find_gap(self, part: Part, cells: tuple[str, ...]) -> Problem | None:
        if self.mapping.shape == "history":
            return None if part.valid_from else Problem(self.mapping.valid_from, "The time of the change is blank.")
        predicate, value = part.cells[0]
        if value or self.mapping.snapshot:
            return None
        # Only an outright null says that there is nothing: an empty cell may be an oversight.
        column = self._values[predicate][0]
        is_null = self.table.states_nulls and cells[column.position] == NULL
        return None if is_null else Problem(column.header, "The value is blank.")

    def _predicates(self) -> set[str]:
        return set(self._fields.values())

    def _predicate_of(self, name: str) -> str | None:
        if name in self._named:
            return self._named[name]
        predicate = self._folded_fields.get(header_key(name))
        if len(self._named) < _REMEMBERED_NAMES and len(name) < 200:
            self._named[name] = predicate
        return predicate

    def _only_mapped_fields(self, passes: RowTest | None) -> RowTest:
        return lambda row: self._predicate_of(row[self._name_at]) is not None and (passes is None or passes(row))

    def _spelled(self) -> Iterator[Spelled]:
        for option in ("date_order", "decimal"):
            if names := {name for name in self._predicates() if SPELLING_OPTIONS.get(self.types[name][0]) == option}:
                yield Spelled(option, self._value_at, self._states_one_of(names))

    def _states_one_of(self, predicates: set[str]) -> RowTest:
        return lambda row: self._predicate_of(row[self._name_at]) in predicates

    def _value_column(self, predicate: str) -> Column:
        found, at = self._columns, self._value_at
        priced = self.mapping.currency and self.types[predicate][0] is ValueType.MONEY
        read = found.value_reader(predicate, at, self.mapping.prefix)
        return self._column(predicate, at, read, found.amount_getter(at) if priced else None)
