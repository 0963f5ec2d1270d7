"""Functions that read one cell. Each is made for its column, with a short cut for the plain spelling.

A reader takes trimmed text that is not blank, and raises Refused. `converter` makes it safe and quick.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from claims.amounts import DecimalMark, currency_code, parse_money, parse_number, plain_decimal
from claims.instants import DateOrder, parse_day, parse_instant
from claims.values import (
    MAX_VALUE_LENGTH,
    Value,
    ValueType,
    checked_text,
    money_parts,
    parse_boolean,
    parse_key,
    parse_value,
)
from gate.errors import Refused
from imports.mapping.spellings import possible_marks

Types = dict[str, tuple[ValueType, bool]]
Reader = Callable[[str], Any]

# Joins an amount to the currency of its row, in one raw cell.
CURRENCY_JOINT = "\x1f"
_LONGEST_CACHED = 64
_SPREADSHEET_ERRORS = frozenset(("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#ERROR!"))
_PLAIN_ID = re.compile(r"(?!00[13Q]\w{12}$|\d+[.,])[\w.@-]{1,200}", re.ASCII).fullmatch
_MANGLED_ID = re.compile(r"\d[.,]\d+E\+?\d+|\dE\+\d+", re.IGNORECASE)
_WHOLE_WITH_POINT = re.compile(r"(\d+)\.0")
_PLAIN_NUMBER = re.compile(r"(?:0|-?[1-9]\d{0,20})(?:\.\d{1,20})?", re.ASCII).fullmatch
_PLAIN_EMAIL = re.compile(r"[\w.+-]{1,64}@(?:[a-z0-9-]{1,40}\.){1,4}[a-z]{2,20}", re.ASCII).fullmatch
_PLAIN_HOST = re.compile(r"(?!www\.)(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,20}").fullmatch
_SERIAL_DAY = re.compile(r"\d{5}(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(\d{9,10}(?:\.\d+)?)|(\d{12,13})", re.ASCII)
# Twice as quick as calling the class.
_new = tuple.__new__


class Problem(NamedTuple):
    """Why a cell could not be read. It never quotes the cell."""

    column: str
    cause: str


@dataclass(frozen=True)
class Column:
    name: str  # the predicate, or what else the column gives
    header: str
    position: int  # in a record's cells
    convert: Callable[[str], Any]


def converter(read: Reader, header: str, blank: tuple[str, ...], cache_size: int) -> Callable[[str], Any]:
    """Gives None for a blank and a Problem for a bad cell, and remembers recent answers."""
    special: dict[str, Problem | None] = dict.fromkeys(
        _SPREADSHEET_ERRORS, Problem(header, "The cell holds a spreadsheet error.")
    )
    special |= dict.fromkeys(("", *blank))

    class Answers(dict[str, Any]):
        def __missing__(self, cell: str) -> Any:
            text = cell.strip()
            try:
                answer = special[text] if text in special else read(text)
            except Refused as refusal:
                answer = Problem(header, str(refusal))
            if len(cell) <= _LONGEST_CACHED:
                if len(self) >= cache_size:
                    self.clear()
                self[cell] = answer
            return answer

    return Answers().__getitem__


def key_reader(kind: str, prefix: str) -> Callable[[str], str]:
    start = f"{kind}:{prefix}:" if prefix else f"{kind}:"

    def read(text: str) -> str:
        if kind and _PLAIN_ID(text):
            return start + text
        key = parse_key(read_id(text), kind or None)
        # A cell that states its kind holds a whole key.
        return parse_key(start + key.partition(":")[2]) if prefix and not text.startswith(f"{kind}:") else key

    return read


def read_id(text: str) -> str:
    if _MANGLED_ID.fullmatch(text):
        raise Refused("A spreadsheet turned this id into a number like 1.23E+11. Export the file again.")
    whole = _WHOLE_WITH_POINT.fullmatch(text)
    return whole[1] if whole else checked_text(text)


def read_text(text: str) -> Value:
    if text.isascii() and text.isprintable() and "  " not in text and len(text) <= MAX_VALUE_LENGTH:
        return _new(Value, (text, text.lower()))
    return parse_value(ValueType.TEXT, text.replace("\u00a0", " "))


def read_boolean(text: str) -> Value:
    fact = parse_boolean(text)
    return Value(fact, fact)


def read_email(text: str) -> Value:
    return _new(Value, (text, text.lower())) if _PLAIN_EMAIL(text) else parse_value(ValueType.EMAIL, text)


def read_domain(text: str) -> Value:
    return _new(Value, (text, text)) if _PLAIN_HOST(text) else parse_value(ValueType.DOMAIN, text)


def reference_reader(kind: str, prefix: str) -> Reader:
    read_key = key_reader(kind, prefix)

    def read(text: str) -> Value:
        key = read_key(text)
        return _new(Value, (key, key))

    return read


def number_reader(mark: DecimalMark | None) -> Reader:
    def read(text: str) -> Value:
        fact = _plain_number(text, mark) or parse_number(text, mark or _own_mark(text))
        return _new(Value, (fact, fact))

    return read


def money_reader(mark: DecimalMark | None, currency: str, blank: tuple[str, ...]) -> Reader:
    def read(text: str) -> Value:
        if amount := _plain_number(text, mark):
            fact = f"{currency} {amount}"
            return _new(Value, (fact, fact))
        text, _, stated = text.partition(CURRENCY_JOINT)
        code = currency_code(stated) if stated and stated.strip() not in blank else ""
        found, amount = parse_money(text, code or currency, mark or _own_mark(text))
        if code and found != code:
            raise Refused("The amount and the currency column name different currencies.")
        return Value(f"{found} {amount}", f"{found} {amount}")

    return read


def yearly_reader(read_monthly: Reader) -> Reader:
    def read(text: str) -> Value:
        currency, amount = money_parts(read_monthly(text).fact)
        fact = f"{currency} {plain_decimal(amount * 12)}"
        return Value(fact, fact)

    return read


def date_reader(order: DateOrder | None, zone: tzinfo) -> Reader:
    def read(text: str) -> Value:
        fact = parse_day(_from_unix_time(text), zone, order).isoformat()
        return _new(Value, (fact, fact))

    return read


def instant_reader(order: DateOrder | None, zone: tzinfo) -> Reader:
    return lambda text: parse_instant(_from_unix_time(text), zone, order)


def read_confidence(text: str) -> float:
    with suppress(Refused):
        if 0 <= (confidence := float(parse_number(text.replace(",", ".")))) <= 1:
            return confidence
    raise Refused("Confidence must be a number from 0 to 1.")


def several_reader(read_one: Reader, separators: str) -> Reader:
    """For a cell that may hold several values. Gives a list only where it does."""
    split = re.compile(separators).split

    def read(text: str) -> Value | list[Value] | None:
        parts = split(text)
        if len(parts) == 1:
            return read_one(text)
        values = [read_one(trimmed) for part in split(checked_text(text)) if (trimmed := part.strip())]
        return list({value.fact: value for value in values}.values()) or None

    return read


def _plain_number(text: str, mark: DecimalMark | None) -> str | None:
    if not _PLAIN_NUMBER(text):
        return None
    if "." not in text:
        return text
    return text.rstrip("0").rstrip(".") if mark == "." else None


def _own_mark(text: str) -> DecimalMark:
    marks = possible_marks(text)
    if len(marks) > 1:
        raise Refused("The decimal mark may be a point or a comma. Set decimal in the mapping.")
    return marks[0] if marks else "."


def _from_unix_time(text: str) -> str:
    """Exports from APIs count seconds or milliseconds since 1970."""
    if _SERIAL_DAY.fullmatch(text):
        # Which day it is depends on the workbook that it came from.
        raise Refused("This is a spreadsheet's day number. Format the column as dates and save the file again.")
    unix = _UNIX_TIME.fullmatch(text)
    return datetime.fromtimestamp(float(unix[1] or int(unix[2]) / 1000), UTC).isoformat() if unix else text
