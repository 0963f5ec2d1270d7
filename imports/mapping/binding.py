"""Chooses the plan for a mapping's shape."""

from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from imports.mapping.cells import Types
from imports.mapping.columns import Columns
from imports.mapping.long import LongPlan
from imports.mapping.model import Mapping
from imports.mapping.plan import Plan
from imports.mapping.rollups import RollupPlan
from imports.mapping.wide import WidePlan
from imports.tables import Table


def bind(
    mapping: Mapping, table: Table, types: Types, zone: tzinfo | str = UTC, currency: str = "USD", region: str = "US"
) -> Plan:
    """Find the columns and settle their spellings. Whatever stops the whole file is refused here."""
    columns = Columns(mapping, table, types, ZoneInfo(zone) if isinstance(zone, str) else zone, currency, region)
    if mapping.shape != "wide":
        return LongPlan(columns)
    return RollupPlan(columns) if mapping.rollups else WidePlan(columns)
