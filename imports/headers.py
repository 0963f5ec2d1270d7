"""Where a mapping's columns are in a table, without binding the two."""

from datetime import UTC

from gate.errors import Refused
from imports.mapping import Mapping
from imports.mapping.columns import Columns, RowTest
from imports.mapping.model import DETAILS
from imports.tables import Table


def position_of(header: str, mapping: Mapping, table: Table) -> int | None:
    try:
        return _columns(mapping, table).find(header)
    except Refused:  # several columns have that name
        return None


def missing_columns(mapping: Mapping, table: Table) -> list[str]:
    optional = {alias for aliases in mapping.aliases.values() for alias in aliases}
    optional.update(DETAILS if mapping.shape == "claims" else ())
    needed = (header for header in mapping.headers() if header not in optional)
    return [header for header in needed if position_of(header, mapping, table) is None]


def row_test(mapping: Mapping, table: Table) -> RowTest | None:
    """Whether a row passes the mapping's filters, if it has any."""
    return _columns(mapping, table).row_test(mapping.filters)


def _columns(mapping: Mapping, table: Table) -> Columns:
    return Columns(mapping, table, {}, UTC, "", "")
