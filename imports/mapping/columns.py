"""Finds a mapping's columns in one table, and makes the reader that suits each."""

import re
from collections.abc import Callable, Iterable
from datetime import tzinfo
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from claims.values import ValueType, checked_text, parse_value
from gate.errors import Refused
from gate.spelling import fold_text
from imports.mapping import cells
from imports.mapping.cells import Reader, Types
from imports.mapping.model import DETAILS, Filter, Mapping
from imports.mapping.spellings import Spelled, decide_spellings
from imports.mapping.toml_file import did_you_mean
from imports.tables import Table, header_key
from imports.tables.headers import header_zone

_CACHED_CELLS = 300_000  # for all columns together
TIMES = ("observed_at", "valid_from", "valid_to")
SPELLING_OPTIONS = {ValueType.DATE: "date_order", ValueType.NUMBER: "decimal", ValueType.MONEY: "decimal"}
# Text is split only where the mapping says so: a note may hold any of these.
SEPARATORS = {
    ValueType.EMAIL: r"[;\n]|,(?= ?[^\s,<]{1,64}@)",
    ValueType.PHONE: r";(?!ext)|\n|,(?= ?[+(\d][^,]{6})",
    ValueType.DOMAIN: r"[;,\s]",
    ValueType.ACCOUNT: r"[;\n]",
    ValueType.PERSON: r"[;\n]",
}

RowTest = Callable[[list[str]], bool]


class Columns:
    def __init__(self, mapping: Mapping, table: Table, types: Types, zone: tzinfo, currency: str, region: str) -> None:
        self.mapping, self.table = mapping, table
        self.zone, self.currency, self.region = zone, currency, region
        self.types = _with_new_predicates(types, mapping.predicates)
        self.spellings: dict[tuple[str, int], Any] = {}
        self._cache_size = _CACHED_CELLS // (len(table.header) + len(self.types))
        self._keys = [header_key(header) for header in table.header]

    def find(self, header: str) -> int | None:
        for name in (header, *self.mapping.aliases.get(header, ())):
            key = header_key(name)
            found = [position for position, other in enumerate(self._keys) if other == key]
            if len(found) > 1:
                found = [position for position in found if self.table.header[position] == name.strip()]
                if len(found) != 1:
                    raise Refused(f'{self.table.name} has more than one column called "{name}". Rename all but one.')
            if found:
                return found[0]
        return None

    def position(self, header: str) -> int:
        position = self.find(header)
        if position is not None:
            return position
        missing = f'{self.table.name} has no column "{header}".{did_you_mean(header, self.table.header)}'
        if self.mapping.shape == "claims":
            missing += " Without a mapping, a file needs the columns subject, predicate and value."
        raise Refused(missing)

    def type_of(self, predicate: str) -> ValueType:
        if predicate not in self.types:
            raise Refused(
                f'The mapping names an unknown predicate "{predicate}".{did_you_mean(predicate, self.types)} '
                "To create it, give its type under [predicates]."
            )
        return self.types[predicate][0]

    def details(self) -> dict[str, int]:
        """Where the record id, times, confidence and source are. Claim rows have them under those names."""
        named = {detail: self.position(header) for detail in DETAILS if (header := getattr(self.mapping, detail))}
        if self.mapping.shape == "claims":
            found = {detail: self.find(detail) for detail in DETAILS}
            named = {detail: position for detail, position in found.items() if position is not None} | named
        return named

    def decide(self, groups: Iterable[Spelled]) -> None:
        """Settle the spelling of dates and numbers. This comes before any reader is made."""
        times = [Spelled("date_order", position) for detail, position in self.details().items() if detail in TIMES]
        self.spellings = decide_spellings(self.table, self.mapping, [*times, *groups])

    def zone_of(self, position: int) -> tzinfo:
        name = header_zone(self.table.header[position]) or self.mapping.zone
        return ZoneInfo(name) if name else self.zone

    def converter(self, read: Reader, position: int) -> Callable[[str], Any]:
        return cells.converter(read, self.table.header[position], self.mapping.blank, self._cache_size)

    def detail_reader(self, detail: str, position: int) -> Reader:
        if detail not in TIMES:
            readers: dict[str, Reader] = {"record": cells.read_id, "confidence": cells.read_confidence}
            return readers.get(detail, checked_text)
        order = self.spellings.get(("date_order", position))
        read_time, read_day = (cells.instant_reader(order, zone) for zone in (self.zone_of(position), self.zone))
        # A bare date is midnight in the installation's zone, so that it shows as that day.
        return lambda text: read_time(text) if ":" in text else read_day(text)

    def value_reader(self, predicate: str, position: int, prefix: str = "") -> Reader:
        kind = self.type_of(predicate)
        read = self.type_reader(kind, position, self.mapping.references.get(predicate, prefix))
        if predicate in self.mapping.split:
            if not self.types[predicate][1]:
                raise Refused(f'The mapping splits "{predicate}", which holds only one value.')
            return cells.several_reader(read, re.escape(self.mapping.split[predicate]))
        if self.types[predicate][1] and kind in SEPARATORS:
            return cells.several_reader(read, SEPARATORS[kind])
        return read

    def type_reader(self, kind: ValueType, position: int, prefix: str = "") -> Reader:
        spelling = self.spellings.get((SPELLING_OPTIONS.get(kind, ""), position))
        match kind:
            case ValueType.NUMBER:
                return cells.number_reader(spelling)
            case ValueType.MONEY:
                return cells.money_reader(spelling, self.currency, self.mapping.blank)
            case ValueType.DATE:
                return cells.date_reader(spelling, self.zone)
            case ValueType.ACCOUNT | ValueType.PERSON:
                return cells.reference_reader(kind.value, prefix)
            case ValueType.PHONE:
                return partial(parse_value, kind, region=self.region)
            case ValueType.BOOLEAN:
                return cells.read_boolean
            case ValueType.EMAIL:
                return cells.read_email
            case ValueType.DOMAIN:
                return cells.read_domain
            case ValueType.TEXT:
                return cells.read_text

    def amount_getter(self, position: int) -> Callable[[list[str]], str]:
        """Gives the raw cell of an amount, together with the currency of its row."""
        if not self.mapping.currency:
            return lambda row: row[position]
        currency, blank = self.position(self.mapping.currency), {"", *self.mapping.blank}
        return lambda row: (
            row[position] if row[position].strip() in blank else row[position] + cells.CURRENCY_JOINT + row[currency]
        )

    def row_test(self, filters: Iterable[Filter]) -> RowTest | None:
        """Whether a row passes all the filters. None where there are none."""
        tests = [self._filter_test(one) for one in filters]
        if len(tests) < 2:
            return tests[0] if tests else None
        return lambda row: all(test(row) for test in tests)

    def _filter_test(self, one: Filter) -> RowTest:
        position, wanted = self.position(one.column), bool(one.only)
        listed = {fold_text(text) for text in one.only or one.without}
        if "" in listed:
            listed.update(map(fold_text, self.mapping.blank))
        return lambda row: (fold_text(row[position]) in listed) == wanted


def _with_new_predicates(types: Types, new: Types) -> Types:
    for name, (kind, _) in new.items():
        if name in types and types[name][0] != kind:
            raise Refused(f'The mapping says that "{name}" is of type {kind}, but it exists as {types[name][0]}.')
    return {name: (ValueType(kind), many) for name, (kind, many) in (new | types).items()}
