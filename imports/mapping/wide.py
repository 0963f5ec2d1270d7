"""A subject a row and a predicate a column. A person's row may carry their account too."""

from collections import Counter
from collections.abc import Iterator

from claims.values import ValueType
from gate.errors import Refused
from imports.mapping.cells import Column, Problem, yearly_reader
from imports.mapping.columns import SPELLING_OPTIONS, Columns
from imports.mapping.model import Subject
from imports.mapping.plan import Converted, Plan, Record, convert_part
from imports.mapping.spellings import Spelled


class WidePlan(Plan):
    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        mapping, account = self.mapping, self.mapping.account
        columns.decide(self._spelled())
        self.subjects = [self._subject(mapping, mapping.kind, self._value_columns(mapping))]
        if account:
            self.subjects.append(self._subject(account, "account", self._value_columns(account)))
            if "works_at" not in mapping.columns.values():
                at = columns.position(account.key)
                read = columns.type_reader(ValueType.ACCOUNT, at, account.prefix)
                self.subjects[0].columns.append(self._column("works_at", at, read))
        self._shared = self._find_shared_predicates()

    def convert(self, record: Record) -> Converted:
        cells = record[1]
        parts = []
        problems: list[Problem] = []
        for index, subject in enumerate(self.subjects):
            # A person need not have an account.
            if index and subject.key.convert(cells[subject.key.position]) is None:
                continue
            if part := convert_part(subject, subject.columns, cells, problems):
                if self._shared:
                    # A blank second phone column does not say that there is no phone.
                    said = {name for name, value in part.cells if value}.union(part.unread)
                    part.cells[:] = dict.fromkeys(cell for cell in part.cells if cell[1] or cell[0] not in said)
                parts.append(part)
        return Converted(parts, list(dict.fromkeys(problems)) if problems else problems)

    def _predicates(self) -> set[str]:
        return {column.name for subject in self.subjects for column in subject.columns} & self.types.keys()

    def _spelled(self) -> Iterator[Spelled]:
        for subject in filter(None, (self.mapping, self.mapping.account)):
            for header, predicate in subject.columns.items():
                if option := SPELLING_OPTIONS.get(self._columns.type_of(predicate)):
                    yield Spelled(option, self._columns.position(header))

    def _value_columns(self, subject: Subject) -> list[Column]:
        found, made = self._columns, []
        for header, predicate in subject.columns.items():
            at = found.position(header)
            priced = self.mapping.currency and found.type_of(predicate) is ValueType.MONEY
            read = found.value_reader(predicate, at, subject.prefix)
            if header in self.mapping.monthly:
                if found.type_of(predicate) is not ValueType.MONEY:
                    raise Refused(f'The mapping lists "{header}" as monthly, but "{predicate}" is not money.')
                read = yearly_reader(read)
            made.append(self._column(predicate, at, read, found.amount_getter(at) if priced else None))
        return made + [self._joined_column(predicate, headers) for predicate, headers in subject.joined.items()]

    def _joined_column(self, predicate: str, headers: tuple[str, ...]) -> Column:
        if self._columns.type_of(predicate) is not ValueType.TEXT or not headers:
            raise Refused(f'The mapping can join "{predicate}" only if it is text, and from at least one column.')
        places, blank = [self._columns.position(header) for header in headers], {"", *self.mapping.blank}

        def join(row: list[str]) -> str:
            return " ".join([text for at in places if (text := row[at].strip()) not in blank])

        return self._column(predicate, places[0], self._columns.value_reader(predicate, places[0]), join)

    def _find_shared_predicates(self) -> list[str]:
        """Those fed by several columns, which only a many-valued one may be."""
        counts = [Counter(column.name for column in subject.columns) for subject in self.subjects]
        shared = [name for count in counts for name, columns in count.items() if columns > 1]
        for name in shared:
            if not self.types[name][1]:
                raise Refused(f'The mapping gives several columns to "{name}", which holds only one value.')
        return shared
