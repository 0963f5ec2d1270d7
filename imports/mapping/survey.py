"""A first look at a table: what its headers are usually called, and what type its cells seem to have."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC
from functools import partial
from typing import NamedTuple
from unicodedata import normalize

from claims.amounts import split_unit
from claims.values import ValueType, parse_value
from gate.errors import Refused
from gate.spelling import fold_text
from imports.mapping.cells import Reader, Types, date_reader, money_reader, number_reader
from imports.mapping.columns import SEPARATORS
from imports.tables import Table, header_key

_JUDGED_CELLS = 200
_BLANKS = ("", "-", "#N/A")
_MOST_FIELDS = 500
_DECORATION = re.compile(
    r"^(?:properties|metadata|custom_attributes|fields)\.|^property_|__c$| ?\(metadata\)$| ?\[\w+\]$"
)
_MONEY_WORDS = re.compile(r"amount|revenue|price|spend|cost|balance|[am]rr$")
_ID_WORDS = re.compile(r"(?:id|code|zip|cik|phone|fax)$")
_READERS: dict[ValueType, list[Reader]] = {
    ValueType.DATE: [date_reader("day-first", UTC), date_reader("month-first", UTC)],
    ValueType.NUMBER: [number_reader("."), number_reader(",")],
    ValueType.MONEY: [money_reader(".", "USD", ()), money_reader(",", "USD", ())],
}

# What other systems call the built-in predicates, best first, as `plain_name` gives it.
_SYNONYMS = {
    "account": {
        "name": "accountname companyname organizationname customername name company account customer security textname",
        "domain": "companydomainname domain domains domainnames companydomain website websiteurl companywebsite",
        "industry": "industry companyindustry gicssector sector",
        "plan": "plan planname companyplan subscriptionplan tier",
        "arr": "arr annualrecurringrevenue",
        "seats": "seats seatcount numberofseats licenses licences",
        "renewal_date": "renewaldate renewal nextrenewal renewson contractenddate",
        "owner": "accountowner companyowner owner.name ownername owner csm",
        "health": "health healthstatus accounthealth",
        "phone": "phone phonenumber accountphone",
        "note": "note notes",
    },
    "person": {
        "name": "fullname contactname name",
        "email": "email emailaddress contactemail workemail",
        "phone": "phone phonenumber mobile mobilephone mobilephonenumber",
        "title": "title jobtitle",
        "note": "note notes",
    },
}


class Guess(NamedTuple):
    """What a column could become."""

    predicate: str
    type: ValueType


class Survey:
    def __init__(self, table: Table, types: Types) -> None:
        self.table, self.types = table, types
        rows = table.sample[:_JUDGED_CELLS]
        self.row_count = len(rows)
        self.values = {header: _filled([row[at] for row in rows]) for at, header in enumerate(table.header)}
        # A header that comes twice cannot be mapped.
        self._headers = {
            plain_name(header): header for header in reversed(table.header) if table.header.count(header) == 1
        }

    def first(self, names: str) -> str:
        """The table's header for the first of the plain names that it has, or ""."""
        return next((self._headers[name] for name in names.split() if name in self._headers), "")

    def first_complete(self, names: str) -> str:
        """As `first`, but a column with no blank goes before one with blanks."""
        found = [header for name in names.split() if (header := self.first(name))]
        return min(found, key=lambda header: len(self.values[header]) < self.row_count, default="")

    def looks_like(self, header: str, pattern: str) -> bool:
        values = self.values.get(header, ())
        return sum(bool(re.fullmatch(pattern, value)) for value in values) > len(values) / 2

    def is_unique(self, header: str) -> bool:
        return len(set(self.values[header])) == self.row_count

    def field_values(self, field: str, value: str) -> dict[str, list[str]]:
        """Some values of each field of a history, from the whole file."""
        field_at, value_at = self.table.header.index(field), self.table.header.index(value)
        found: dict[str, list[str]] = defaultdict(list)
        for row in self.table.good_cells():
            name = row[field_at].strip()
            if name and (name in found or len(found) < _MOST_FIELDS) and len(found[name]) < 20:
                found[name] += _filled([row[value_at]])
        return dict(found)

    def recognise(self, kind: str, values: dict[str, list[str]]) -> dict[str, str]:
        """The predicate for each name that is a usual one for it, and whose values are of its type."""
        other_kind = _SYNONYMS["person" if kind == "account" else "account"]
        wanted = {name: "" for name in self.types if name not in other_kind} | _SYNONYMS[kind]
        names = [(plain_name(name), name) for name in values if self.table.header.count(name) < 2]
        found: dict[str, str] = {}
        for predicate in filter(self.types.__contains__, wanted):
            value_type, many = self.types[predicate]
            synonyms = wanted[predicate].split() or [header_key(predicate)]
            fitting = [name for synonym in synonyms for plain, name in names if plain == synonym and name not in found]
            fitting = [name for name in fitting if is_mostly(values[name], value_type)]
            found |= dict.fromkeys(fitting if many else fitting[:1], predicate)
        return {name: found[name] for name in values if name in found}

    def expected_type(self, kind: str, name: str) -> ValueType | None:
        """The type that a column of this name usually has."""
        plain, synonyms = plain_name(name), _SYNONYMS.get(kind, {})
        usual = (p for p in self.types if plain == header_key(p) or plain in synonyms.get(p, "").split())
        return next((self.types[predicate][0] for predicate in usual), None)

    def guess(self, name: str, values: Sequence[str]) -> Guess:
        predicate, value_type = predicate_name(name), _guess_type(plain_name(name), values)
        # A name that is taken was passed over for a reason.
        return Guess(f"other_{predicate}" if predicate in self.types else predicate, value_type)


def plain_name(header: str) -> str:
    return header_key(_DECORATION.sub("", fold_text(header)))


def predicate_name(header: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", header)
    unaccented = normalize("NFKD", _DECORATION.sub("", fold_text(spaced))).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z0-9]+", unaccented)
    name = "_".join(words)[:40].rstrip("_")
    return name if name[:1].isalpha() else f"field_{name}".rstrip("_")


def is_mostly(values: Sequence[str], value_type: ValueType) -> bool:
    """Whether at least half of the values are of the type, in any local spelling."""
    return sum(_is_of_type(value, value_type) for value in values) >= len(values) / 2


def _is_of_type(text: str, value_type: ValueType) -> bool:
    if value_type in (ValueType.ACCOUNT, ValueType.PERSON):
        return " " not in text  # an id, not a name
    if value_type in SEPARATORS:
        text = re.split(SEPARATORS[value_type], text)[0]
    for read in _READERS.get(value_type) or [partial(parse_value, value_type)]:
        try:
            read(text)
        except Refused:
            continue
        return True
    return False


def _guess_type(name: str, values: Sequence[str]) -> ValueType:
    def all_are(value_type: ValueType) -> bool:
        return bool(values) and all(_is_of_type(value, value_type) for value in values)

    if all_are(ValueType.BOOLEAN) and not any(value[0].isdigit() for value in values):
        return ValueType.BOOLEAN
    if name.endswith(("phone", "fax")) and all_are(ValueType.PHONE):
        return ValueType.PHONE
    if _ID_WORDS.search(name) or any(re.match(r"0\d+$", value) for value in values):
        return ValueType.TEXT
    if all_are(ValueType.DATE) and not any(value.isdigit() for value in values):
        return ValueType.DATE
    if all_are(ValueType.MONEY):
        priced = _MONEY_WORDS.search(name) or any(split_unit(value)[0] for value in values)
        return ValueType.MONEY if priced else ValueType.NUMBER
    return ValueType.EMAIL if all_are(ValueType.EMAIL) else ValueType.TEXT


def _filled(cells: Sequence[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip()) not in _BLANKS]
