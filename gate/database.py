"""Hot SQL, beneath the ORM: prepared statements and binary COPY on Django's own connection and transaction."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections

Params = Sequence[Any] | Mapping[str, Any]


def fetch(sql: str, params: Params = (), *, prepare: bool = True) -> list[tuple[Any, ...]]:
    """Run one statement and return its rows. Pass `prepare=False` where the best plan depends on the values."""
    wrapper = connections[DEFAULT_DB_ALIAS]
    wrapper.ensure_connection()
    with wrapper.wrap_database_errors:
        cursor = psycopg.Cursor(wrapper.connection).execute(sql, params, prepare=prepare, binary=True)
        return cursor.fetchall() if cursor.rownumber is not None else []


def copy_rows(table: str, columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> None:
    """Append rows to a table. `columns` gives each column's PostgreSQL type, in the rows' order."""
    wrapper = connections[DEFAULT_DB_ALIAS]
    wrapper.ensure_connection()
    statement = f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT BINARY)"
    with wrapper.wrap_database_errors, psycopg.Cursor(wrapper.connection).copy(statement) as copy:
        copy.set_types(list(columns.values()))
        write = copy.write_row
        for row in rows:
            write(row)
