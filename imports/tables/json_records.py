"""JSON and JSON Lines. Each record is a row, and the header is every key that any record has."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any

from gate.errors import Refused
from imports.tables.headers import header_key
from imports.tables.json_stream import DECODER, WRAPPERS, JsonStream
from imports.tables.table import MAX_COLUMNS, SAMPLE_ROWS, BadRow, OnBadRow, Row, Table, Tally
from imports.tables.text import TextFile

MAX_DEPTH = 10
# A null is blank like any empty cell, yet can be told from a missing key.
NULL = " "
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[\]{"\d])')
_SURROGATE = re.compile("[\ud800-\udfff]")

Flat = dict[str, str]


class JsonTable(Table):
    states_nulls = True

    @staticmethod
    def recognises(text: TextFile) -> bool:
        return bool(_JSON_START.match(text.start)) or text.name.lower().endswith((".json", ".jsonl", ".ndjson"))

    def __init__(self, text: TextFile, expected: frozenset[str]) -> None:
        super().__init__(text.name)
        self._text = text
        self.format = "jsonl" if _has_a_record_a_line(text) else "json"
        if self.format == "jsonl":
            text.check_line_lengths()
        self.header = self._find_keys(expected)

    @property
    def progress(self) -> float:
        return self._text.progress

    def _find_keys(self, expected: frozenset[str]) -> tuple[str, ...]:
        """A key may first appear in the last record, so all are read unless every expected key has been seen."""
        keys: Flat = {}
        bad: deque[BadRow] = deque(maxlen=1)
        for count, (_, record) in enumerate(self._records(Tally(), bad.append), 1):
            keys.update(record)
            if len(keys) > MAX_COLUMNS:
                raise Refused(f"{self.name} has more than {MAX_COLUMNS:,} different keys.")
            if count == SAMPLE_ROWS and expected and expected <= set(map(header_key, keys)):
                break
        if not keys and bad:
            self.stop_at(bad[0])
        if not keys:
            raise Refused(f"{self.name} holds no records.")
        return tuple(keys)

    def _read(self, tally: Tally, refuse: OnBadRow) -> Iterator[Row]:
        blanks = [""] * len(self.header)
        for number, record in self._records(tally, refuse):
            yield number, list(map(record.get, self.header, blanks))

    def _records(self, tally: Tally, refuse: OnBadRow) -> Iterator[tuple[int, Flat]]:
        """Numbered by line in JSON Lines, and by place in the list otherwise."""
        lines = self.format == "jsonl"
        with self._text.open() as file:
            for number, item in enumerate(file if lines else JsonStream(file, self.name), 1):
                try:
                    records = _rows_of(_decode_line(item) if lines else item)
                except Refused as refusal:
                    tally.rows += 1
                    refuse(BadRow(number, str(refusal), [item.rstrip()] if lines else ()))
                    continue
                tally.rows += len(records) or 1
                tally.skipped += not records
                for record in records:
                    yield number, record


def _has_a_record_a_line(text: TextFile) -> bool:
    lines = [line.strip() for line in re.split(r"[\r\n]+", text.start.strip(), maxsplit=2)[:2]]
    if lines[0].startswith("["):
        return False
    try:
        first = _decode_line(lines[0])
    except Refused:
        return text.name.lower().endswith((".jsonl", ".ndjson"))
    return isinstance(first, dict) and ("id" in first or not any(isinstance(first.get(key), list) for key in WRAPPERS))


def _decode_line(line: str) -> Any:
    try:
        return DECODER.decode(line) if line.strip() else {}
    except json.JSONDecodeError as error:
        raise Refused(f"The line is not valid JSON at character {error.pos + 1}.") from None
    except RecursionError:
        raise Refused("The line is nested too deeply.") from None


def _rows_of(record: Any) -> list[Flat]:
    """One row, or one for each change in HubSpot's property history."""
    if not isinstance(record, dict):
        raise Refused("A record must be a JSON object.")
    history = record.get("propertiesWithHistory")
    if not history:
        return [_flatten(record)] if record else []
    if not isinstance(history, dict) or not all(
        isinstance(changes, list) and all(isinstance(change, dict) for change in changes)
        for changes in history.values()
    ):
        raise Refused("propertiesWithHistory must hold a list of changes for each property.")
    return [
        _flatten({"id": record.get("id"), "name": name, "value": None, **change})
        for name, changes in history.items()
        for change in changes
    ]


def _flatten(record: dict[str, Any], depth: int = 1) -> Flat:
    """Nested keys are joined with dots."""
    if depth > MAX_DEPTH:
        raise Refused(f"The record is nested more than {MAX_DEPTH} deep.")
    flat = {}
    for key, value in record.items():
        if type(value) is str:
            flat[key] = "" if value == NULL else value
        elif isinstance(value, dict) and "amount" in value and value.keys() <= {"amount", "currency"}:
            flat[key] = NULL if value["amount"] is None else f"{value['amount']} {value.get('currency') or ''}".strip()
        elif isinstance(value, dict):
            flat.update({f"{key}.{inner}": text for inner, text in _flatten(value, depth + 1).items()})
        else:
            flat[key] = _cell_text(value)
    if not (everything := "".join([*flat, *flat.values()])).isascii() and _SURROGATE.search(everything):
        raise Refused("The record holds a broken Unicode character.")
    return flat


def _cell_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return NULL if value is None else json.dumps(value, ensure_ascii=False)
