"""Binds a mapping to a table as this installation would, to learn early what would stop the import."""

from access.installation import installation
from imports.mapping import Mapping, Plan, bind
from imports.saved import field_types
from imports.tables import Table


def bound(mapping: Mapping, table: Table) -> Plan:
    place = installation()
    return bind(mapping, table, field_types(), place.zone, place.currency, place.phone_region)
