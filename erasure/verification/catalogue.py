"""A sweep of every column that can hold text, in every table that the database's catalogue lists, declared or not."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from erasure.hooks import Finding
from erasure.verification.matching import Inspector, Needle, tally
from gate.database import fetch
from gate.personal_data import OwnRecords, declared, table_name

# Whatever is not known to be a number, a time or the like is read as text.
_COLUMNS = """
    SELECT relation.oid::regclass::text, quote_ident(attname), coalesce(element.typname, type.typname)::text,
           element.oid IS NOT NULL, attgenerated <> '',
           coalesce(element.typcategory, type.typcategory) NOT IN ('B', 'D', 'N', 'T', 'R')
             AND coalesce(element.typname, type.typname) NOT IN ('uuid', 'vector', 'halfvec')
    FROM pg_class relation JOIN pg_namespace space ON space.oid = relnamespace
    JOIN pg_attribute ON attrelid = relation.oid AND attnum > 0 AND NOT attisdropped
    JOIN pg_type type ON type.oid = atttypid
    LEFT JOIN pg_type element ON element.oid = type.typelem AND type.typcategory = 'A'
    WHERE relkind IN ('r', 'p', 'm') AND NOT relispartition AND relispopulated
      AND nspname !~ '^(pg_|information_schema$)'
    ORDER BY 1, attnum
"""
_CONFIGURATIONS = ("'simple'", "'english'", "get_current_ts_config()")
WITHOUT_MARKS = """lower(regexp_replace(
    regexp_replace(translate(normalize(whole, NFKD), 'ĐđıŁłØø', 'ddilloo'), 'ß|ẞ', 'ss', 'g'), '[^!-~]', '', 'g'))"""
_SHORTEST_IN_BYTES = 8  # Shorter words turn up by chance in digests.


class Column(NamedTuple):
    name: str
    type: str
    is_array: bool
    is_generated: bool
    holds_text: bool

    @property
    def is_json(self) -> bool:
        return self.is_array or self.type in ("json", "jsonb")

    @property
    def as_text(self) -> str:
        if self.is_json:
            return f"to_jsonb({self.name})::text"
        return f"encode({self.name}, 'escape')" if self.type == "bytea" else f"{self.name}::text"


def catalogue() -> dict[str, list[Column]]:
    rows = fetch(_COLUMNS, prepare=False)
    return {table: [Column(*row[1:]) for row in group] for table, group in groupby(rows, key=lambda row: row[0])}


def oldest_open_transaction() -> str:
    """Every row that a later statement cannot see was written by this transaction or a newer one."""
    return fetch("SELECT pg_snapshot_xmin(pg_current_snapshot())::xid::text")[0][0]


def sweep_tables(inspector: Inspector, *, since: str | None = None) -> Iterator[Finding]:
    """One finding for the whole, and one for each table with a survivor. `since` limits it to newer rows."""
    if not inspector.needles and not inspector.target.subjects:
        return
    _prove_it_finds(inspector)
    tables = {table: columns for table, columns in catalogue().items() if any(one.holds_text for one in columns)}
    newer = "true" if since is None else f"age(xmin) <= age('{int(since)}'::xid)"
    rows = found = 0
    for table, columns in tables.items():
        [(count,)] = fetch(f"SELECT count(*) FROM {table} WHERE {newer}", prepare=False)
        rows += count
        if count and (survivors := _survivors(inspector, table, columns, newer)):
            found += survivors
            yield tally(f"table:{table}", f"The table {table}", count, survivors, f"It is still in {table}.")
    swept = sum(column.holds_text for columns in tables.values() for column in columns)
    detail = f"{swept} columns in {len(tables)} tables, searched for {len(inspector.target.search.terms)} identifiers."
    yield tally("columns", "Every column that can hold text", rows, found, detail)


def _prove_it_finds(inspector: Inspector) -> None:
    for term in inspector.target.search.sought:
        text = term.text.encode().hex()
        planted = f"(SELECT 'Seen ' || convert_from('\\x{text}', 'UTF8') || ' here' AS note) planted"
        if not _survivors(Inspector(inspector.target), planted, [Column("note", "text", False, False, True)], "true"):
            raise LookupError("The sweep cannot find an identifier that was planted for it.")


def _survivors(inspector: Inspector, table: str, columns: list[Column], condition: str) -> int:
    names = [column.name for column in columns]
    owner = "subject_id" if "subject_id" in names else "id" if table == "claims_subject" else "NULL::int"
    texts = [column for column in columns if column.holds_text and column.type != "tsvector"]
    # A generated vector cannot outlive the text beside it, and its stems also stand for other words.
    vectors = [column for column in columns if column.type == "tsvector" and not column.is_generated]
    stemmed = [(needle, vector) for needle in inspector.needles for vector in vectors]
    stems = [_stem_test(vector.name, number) for number, (_, vector) in enumerate(stemmed)]
    params: dict[str, Any] = {f"stem{number}": needle.term.text for number, (needle, _) in enumerate(stemmed)}
    references = [f"%ref:{id}%" for id in inspector.target.subjects]
    params["exact"] = [*(_pattern(needle, r"[%_\\\"]") for needle in inspector.needles), *references]
    params["loose"] = [*(_pattern(needle, "[^a-z0-9]") for needle in inspector.needles), *references]
    cells = [column.as_text for column in texts]
    # OFFSET 0 has the text joined once. Text beyond ASCII is narrowed by its ASCII letters alone.
    rows = fetch(
        f"""SELECT owner, cells, stems FROM (
                SELECT {owner} AS owner, ARRAY[{", ".join(cells)}]::text[] AS cells,
                       ARRAY[{", ".join(stems)}]::bool[] AS stems,
                       lower(concat_ws(' ', '', {", ".join(cells) or "''"}) COLLATE "C") AS whole
                FROM {table} WHERE {condition} OFFSET 0) candidate
            WHERE true = ANY(stems) OR CASE WHEN octet_length(whole) = length(whole)
                THEN whole LIKE ANY(%(exact)s::text[]) ELSE {WITHOUT_MARKS} LIKE ANY(%(loose)s::text[]) END""",
        params,
        prepare=False,
    )
    someone_else = table in {table_name(records.table) for records in declared(OwnRecords)}
    survivors = 0
    for subject_id, values, stem_found in rows:
        strings = [text for column, value in zip(texts, values, strict=True) for text in _strings(column, value)]
        by_stem = [needle.term for (needle, _), hit in zip(stemmed, stem_found, strict=True) if hit]
        survivors += inspector.survives(strings, subject_id, stemmed=by_stem, someone_else=someone_else)
    return survivors


def _pattern(needle: Needle, unreliable: str) -> str:
    pieces = (re.sub(unreliable, "%", piece) for piece in needle.pieces)
    return f"%{'%'.join(pieces)}%"


def _stem_test(vector: str, number: int) -> str:
    without_positions = f"{vector} = strip({vector})"
    tests = (
        f"{vector} @@ CASE WHEN {without_positions} THEN plainto_tsquery({words}) ELSE phraseto_tsquery({words}) END"
        for words in (f"{configuration}, %(stem{number})s::text" for configuration in _CONFIGURATIONS)
    )
    return f"({' OR '.join(tests)})"


def _strings(column: Column, value: str | None) -> Iterator[str]:
    if value is None:
        return
    if column.is_json:
        yield from _leaves(json.loads(value))
    elif column.type == "bytea":
        escaped = re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), value.encode())
        readable = re.findall(rf"[^\x00-\x08\ufffd]{{{_SHORTEST_IN_BYTES},}}", escaped.decode(errors="replace"))
        yield from readable
    else:
        yield value


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _leaves(member)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
