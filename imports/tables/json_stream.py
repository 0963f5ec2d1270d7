"""The records of a JSON document, one at a time, so that the file need not fit in memory."""

import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn, TextIO

from gate.errors import Refused
from imports.tables.text import MAX_LINE_BYTES

WRAPPERS = frozenset(
    {"results", "data", "records", "claims", "items", "rows"}
    | {"accounts", "companies", "contacts", "customers", "organizations", "tickets", "users"}
)
# Numbers stay as written: a float would round money and long ids.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
_NOT_SPACE = re.compile(r"\S")
_BLOCK = 1 << 18


class JsonStream:
    def __init__(self, file: TextIO, name: str) -> None:
        self._file, self._name = file, name
        self._text, self._at, self._lines_before = "", 0, 0

    def __iter__(self) -> Iterator[Any]:
        """Several documents in a row, such as the pages of an API, count as one."""
        while opening := self._peek():
            yield from self._array() if opening == "[" else self._wrapper()

    def _array(self) -> Iterator[Any]:
        for _ in self._members("[", "]"):
            yield self._value()

    def _wrapper(self) -> Iterator[Any]:
        """The list under a key such as "results". An object without one is itself the record."""
        record, wrapped = {}, False
        for _ in self._members("{", "}"):
            if self._peek() != '"':
                self._refuse("a key in double quotes is missing")
            key = self._value()
            self._expect(":")
            if not wrapped and key in WRAPPERS and self._peek() == "[":
                wrapped = True
                yield from self._array()
            else:
                record[key] = self._value()
                if len(record) > 10_000:
                    self._refuse('the records must be a list, alone or under "results", "data" or "records"')
        if not wrapped:
            yield record

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._expect(",")
        self._expect(closing)

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                self._refuse("it is nested too deeply")
            except json.JSONDecodeError as error:
                if len(self._text) - self._at > MAX_LINE_BYTES:
                    self._refuse(f"a record is malformed or larger than {MAX_LINE_BYTES >> 20} MB")
                if not self._fill():
                    self._at = error.pos
                    self._refuse(error.msg.lower().removesuffix(" at").removesuffix(" starting"))
            else:
                # A number at the end of a block may go on in the next.
                if end + 2 < len(self._text) or not self._fill():
                    self._at = end
                    return value

    def _peek(self) -> str:
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._fill():
                return ""
        self._at = found.start()
        return found[0]

    def _expect(self, character: str) -> None:
        if (found := self._peek()) != character:
            self._refuse(f"{character} is missing" if found else "it is cut off")
        self._at += 1

    def _fill(self) -> bool:
        if block := self._file.read(_BLOCK):
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + block, 0
        return bool(block)

    def _refuse(self, cause: str) -> NoReturn:
        line = self._lines_before + self._text.count("\n", 0, self._at) + 1
        raise Refused(f"{self._name} is not valid JSON at line {line}: {cause}.") from None
