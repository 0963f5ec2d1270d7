"""Binds a mapping to a table with this installation's fields and settings, and refuses what cannot be imported."""

from access.installation import installation
from gate.errors import Refused
from imports.mapping import Mapping, Plan, bind
from imports.saved import field_types
from imports.tables import Table


def bound(mapping: Mapping, table: Table) -> Plan:
    if any("\0" in header for header in table.header):  # PostgreSQL could not store it with a flagged row
        raise Refused(f"{table.name} has a NUL character in the name of a column.")
    place = installation()
    return bind(mapping, table, field_types(), place.zone, place.currency, place.phone_region)
