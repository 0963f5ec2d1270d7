"""Reads CSV, TSV, xlsx, JSON and JSON Lines as one thing: a header, and numbered rows of text.

    table = open_table(path, name="accounts.csv", expected_headers=mapping.headers())
    for number, cells in table.rows(on_bad_row):
        ...                       # table.progress runs from 0 to 1
    table.tally                   # rows = good + skipped + bad, once the pass is over

A table holds no open file between passes, and can be read any number of times.
"""

from collections.abc import Iterable
from pathlib import Path

from gate.errors import Refused
from imports.tables.delimited import DelimitedTable
from imports.tables.headers import header_key
from imports.tables.json_records import JsonTable
from imports.tables.table import BadRow, OnBadRow, Row, Table, Tally
from imports.tables.text import TextFile
from imports.tables.workbook import WorkbookTable

__all__ = ["BadRow", "OnBadRow", "Row", "Table", "Tally", "header_key", "open_table"]


def open_table(path: Path | str, name: str | None = None, expected_headers: Iterable[str] = ()) -> Table:
    """The content decides the format. `name` is for messages; `expected_headers` help to find the sheet and header."""
    path = Path(path)
    name = name or path.name
    expected = frozenset(map(header_key, expected_headers))
    try:
        with path.open("rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise Refused(f"{name} cannot be opened: {error.strerror}.") from None
    if signature == b"PK\x03\x04":
        return WorkbookTable(path, name, expected)
    if signature == b"\xd0\xcf\x11\xe0":
        raise Refused(f"{name} is an old .xls workbook or has a password. Save it as xlsx or CSV, without a password.")
    text = TextFile(path, name)
    return JsonTable(text, expected) if JsonTable.recognises(text) else DelimitedTable(text, expected)
