"""A table's columns as the editor's menus offer them: by position, so that no header travels in a form."""

from collections.abc import Iterable
from functools import cached_property

from django import forms

from claims.predicates import all_predicates
from gate.screen import current_screen
from gate.tombstones import redact_buried
from imports.headers import position_of
from imports.mapping import Mapping
from imports.mapping.survey import Survey
from imports.saved import field_types
from imports.tables import Table


class Layout:
    def __init__(self, table: Table, mapping: Mapping) -> None:
        self.table, self.mapping = table, mapping
        self.predicates, self.screen = all_predicates(), current_screen()
        self.positions = {header: position_of(header, mapping, table) for header in mapping.headers()}
        # A column keeps the mapping's name for it, to which its aliases belong.
        aliases = {alias for names in mapping.aliases.values() for alias in names}
        named = {at: header for header, at in reversed(self.positions.items()) if header not in aliases}
        self.names = [named.get(at, header) for at, header in enumerate(table.header)]
        self.labels = [label or f"Column {at + 1}" for at, label in enumerate(self.shown(table.header))]

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.table, field_types())

    def shown(self, texts: Iterable[str]) -> list[str]:
        return list(map(self.screen.redact, redact_buried(list(texts))))

    def use_of(self, header: str) -> str:
        """What a column does besides giving a field its value."""
        mapping = self.mapping
        uses = {
            "Id": [mapping.key],
            "Account's id": [mapping.account.key] if mapping.account else [],
            "In a total": [name for rollup in mapping.rollups for name in rollup.headers()],
            "Filter": [test.column for test in mapping.filters],
            "Currency": [mapping.currency],
            "Row's id": [mapping.record],
            "Date": [mapping.valid_from, mapping.valid_to, mapping.observed_at],
        }
        return next((use for use, headers in uses.items() if header and header in headers), "")

    def column_field(self, label: str, header: str, *, empty: str = "", **options: object) -> forms.Field:
        """A menu whose cleaned value is a header. With `empty`, it may be left blank."""
        at = self.positions.get(header)
        return forms.TypedChoiceField(
            label=label,
            choices=[("", empty or "Choose a column"), *enumerate(self.labels)],
            coerce=lambda chosen: self.names[int(chosen)],
            initial="" if at is None else at,
            required=not empty,
            **options,  # type: ignore[arg-type]
        )
