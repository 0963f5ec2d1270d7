"""Hot SQL, beneath the ORM: prepared statements and binary COPY on Django's own connection and transaction."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections

Params = Sequence[Any] | Mapping[str, Any]

_COPY_HEADER, _COPY_TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"


def fetch(sql: str, params: Params = (), *, prepare: bool = True) -> list[tuple[Any, ...]]:
    """Run one statement and return its rows. Pass `prepare=False` where the best plan depends on the values."""
    wrapper = connections[DEFAULT_DB_ALIAS]
    wrapper.ensure_connection()
    with wrapper.wrap_database_errors:
        cursor = psycopg.Cursor(wrapper.connection).execute(sql, params, prepare=prepare, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []


def copy_rows(table: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> None:
    """Append rows to a table. `columns` gives each column's PostgreSQL type, in the rows' order."""
    with _copying(table, columns) as copy:
        copy.set_types(list(columns.values()))
        write = copy.write_row
        for row in rows:
            write(row)


def copy_packed(table: str, columns: Iterable[str], rows: bytes) -> None:
    """Append rows that are already in COPY's binary form."""
    with _copying(table, columns) as copy:
        for part in (_COPY_HEADER, rows, _COPY_TRAILER):
            copy.write(part)


@contextmanager
def _copying(table: str, columns: Iterable[str]) -> Iterator[psycopg.Copy]:
    wrapper = connections[DEFAULT_DB_ALIAS]
    wrapper.ensure_connection()
    statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT BINARY)"
    with wrapper.wrap_database_errors, psycopg.Cursor(wrapper.connection).copy(statement) as copy:
        yield copy
