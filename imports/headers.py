"""Where a mapping's columns are in a table, without binding the two."""

from datetime import UTC

from gate.errors import Refused
from imports.mapping import Mapping
from imports.mapping.columns import Columns
from imports.mapping.model import DETAILS
from imports.tables import Table


def position_of(header: str, mapping: Mapping, table: Table) -> int | None:
    try:
        return Columns(mapping, table, {}, UTC, "", "").find(header)
    except Refused:  # several columns have that name
        return None


def missing_columns(mapping: Mapping, table: Table) -> list[str]:
    optional = {alias for aliases in mapping.aliases.values() for alias in aliases}
    optional.update(DETAILS if mapping.shape == "claims" else ())
    needed = (header for header in mapping.headers() if header not in optional)
    return [header for header in needed if position_of(header, mapping, table) is None]
