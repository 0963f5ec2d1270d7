"""Sample values from an upload. A row that bears on someone blocked or erased gives none."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from claims.models import ACCOUNT, PERSON, Feed
from gate.errors import Refused
from gate.screen import current_screen
from gate.spelling import fold_text
from gate.tombstones import Kind, buried, fact_text, redact_buried
from imports.headers import position_of
from imports.mapping import Mapping
from imports.mapping.cells import key_reader
from imports.tables import Table

_SAMPLED_CELLS = 10_000
_SAMPLES, _SAMPLE_LENGTH = 3, 60
_LONGEST_ID = 255


def samples_of(table: Table, mapping: Mapping) -> dict[str, list[str]]:
    """A few different values of each column or, in a history, of each field."""
    rows = shown_rows(table.sample[: _SAMPLED_CELLS // len(table.header)], table, mapping)
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for name, cell in _named_cells(table, mapping, rows):
        if (text := cell.strip()) and len(found[name]) < _SAMPLES:
            found[name][text if len(text) <= _SAMPLE_LENGTH else f"{text[:_SAMPLE_LENGTH]}…"] = None
    return {name: list(values) for name, values in found.items()}


def shown_rows(rows: list[list[str]], table: Table, mapping: Mapping) -> list[list[str]]:
    """The mapping may still be wrong, so any cell is taken for a possible id, under any prefix in use."""
    screen = current_screen()
    if screen.is_clear and not screen.buried_kinds:
        return rows
    in_use = Feed.objects.filter(prefix__startswith=f"{PERSON}:").values_list("prefix", flat=True)
    prefixes = {"", mapping.prefix, *mapping.references.values(), *(prefix.split(":")[1] for prefix in in_use)}
    cells = {cell for row in rows for cell in row}
    keys = {cell: list(_possible_keys(cell.strip(), prefixes)) for cell in cells}
    erased = buried(Kind.KEY, {key for some in keys.values() for key in some})
    named = {cell for cell, some in keys.items() if erased.intersection(some) or screen.mentions(" ".join(some))}
    facts = _possible_facts(rows, table, mapping)
    removed = buried(Kind.FACT, {fact for said in facts for fact in said})
    texts = [" \n ".join(row) for row in rows]
    return [
        row
        for row, text, redacted, said in zip(rows, texts, redact_buried(texts), facts, strict=True)
        if text == redacted and named.isdisjoint(row) and removed.isdisjoint(said) and not screen.mentions(text)
    ]


def _possible_facts(rows: list[list[str]], table: Table, mapping: Mapping) -> list[list[str]]:
    """A name is not tombstoned, but a fact that was removed from another record for holding it is."""
    facts: list[list[str]] = [[] for _ in rows]
    for subject, kind in ((mapping, mapping.kind), (mapping.account, ACCOUNT)):
        if not subject or (key_at := position_of(subject.key, mapping, table)) is None:
            continue
        read_key = key_reader(kind, subject.prefix)
        columns = [*subject.columns.items(), *((mapping.value, field) for field in mapping.fields.values())]
        places = [(at, field) for header, field in columns if (at := position_of(header, mapping, table)) is not None]
        for row, said in zip(rows, facts, strict=True):
            with suppress(Refused):
                key = read_key(row[key_at].strip())
                said += [fact_text(key, field, fold_text(row[at])) for at, field in places]
    return facts


def _possible_keys(cell: str, prefixes: set[str]) -> Iterator[str]:
    for prefix in prefixes if 0 < len(cell) <= _LONGEST_ID else ():
        with suppress(Refused):
            yield key_reader(PERSON, prefix)(cell)


def _named_cells(table: Table, mapping: Mapping, rows: list[list[str]]) -> Iterator[tuple[str, str]]:
    if mapping.shape != "history":
        yield from (pair for row in rows for pair in zip(table.header, row, strict=False))
        return
    field, value = (position_of(header, mapping, table) for header in (mapping.predicate, mapping.value))
    if field is not None and value is not None:
        yield from ((row[field].strip(), row[value]) for row in rows)
