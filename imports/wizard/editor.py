"""The mapping as a form in plain words. Whatever the form does not show, or the user leaves alone, is kept."""

from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from claims.built_in import label_for
from claims.models import PERSON
from claims.values import ValueType
from gate.errors import Refused
from imports.headers import missing_columns
from imports.mapping import Mapping, Subject
from imports.mapping.survey import Guess
from imports.tables import Table, header_key
from imports.wizard.layout import Layout
from imports.wizard.rules import FilterForm, RollupForm
from imports.wizard.samples import samples_of
from imports.wizard.targets import Options, match_options, target_groups

MOST_LINES = 350  # a form takes 1,000 inputs
_DETAIL_LABELS = {
    "currency": "Currency of the amounts",
    "record": "Each row's own id",
    "valid_from": "True since",
    "observed_at": "Seen on",
}
_HISTORY_LABELS = {"predicate": "Which field changed", "value": "Its new value", "valid_from": "When it changed"}


class Line(NamedTuple):
    """One column or, in a history, one field."""

    name: str
    label: str
    use: str
    samples: list[str]
    guess: Guess | None  # for a new field; None where the column is empty
    target: forms.BoundField
    match: forms.BoundField | None


class _Side:
    """A subject's part of the mapping while it is being changed. Columns that the file lacks are dropped."""

    def __init__(self, subject: Subject | None, layout: Layout) -> None:
        def name(header: str) -> str:
            return "" if (at := layout.positions[header]) is None else layout.names[at]

        self.columns = {name(h): to for h, to in subject.columns.items() if name(h)} if subject else {}
        self.match = {name(h): way for h, way in subject.match.items() if name(h)} if subject else {}
        joined = subject.joined if subject else {}
        self.joined = {to: [name(h) for h in headers if name(h)] for to, headers in joined.items()}

    def drop(self, header: str) -> None:
        self.columns.pop(header, None)
        self.joined = {to: [other for other in headers if other != header] for to, headers in self.joined.items()}

    def parts(self) -> dict[str, Any]:
        joined = {to: tuple(headers) for to, headers in self.joined.items() if headers}
        return {"columns": self.columns, "match": self.match, "joined": joined}


class Editor(forms.Form):
    def __init__(self, data: QueryDict | None, *, table: Table, mapping: Mapping) -> None:
        super().__init__(data)
        self.mapping, self.layout = mapping, (layout := Layout(table, mapping))
        self.is_history, self.is_wide = mapping.shape == "history", mapping.shape == "wide"
        self.missing = layout.shown(missing_columns(mapping, table))
        self.sides = {"own": _Side(mapping, layout), "account": _Side(mapping.account, layout)}
        if self.is_history:
            self.sides["own"].columns = dict(mapping.fields)
        self._add_settings()
        self.lines = self._lines()
        self.filters = [FilterForm(data, layout, it, f"filter{n}") for n, it in enumerate([*mapping.filters, None])]
        rollups = [*mapping.rollups, None] if self.is_wide and not mapping.account else []
        self.rollups = [RollupForm(data, layout, it, f"rollup{n}") for n, it in enumerate(rollups)]

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(form.is_valid() for form in [*self.filters, *self.rollups])])

    def edited(self, *, with_all_columns: bool = False) -> Mapping:
        """`with_all_columns` makes a new field of each column that is unused and has values."""
        given, old = self.cleaned_data, self.mapping
        new, monthly = dict(old.predicates), list(old.monthly)
        for line in self.lines:
            target = given[line.target.name]
            if with_all_columns and not target and line.guess and not line.use:
                target = f"new:{line.guess.type}"
            if target != line.target.initial:
                monthly = [header for header in monthly if header != line.name]
                monthly += [line.name] if target.endswith(":monthly") else []
                self._retarget(line, target, new)
            if line.match is not None and given[line.match.name] != line.match.initial:
                self._rematch(line.name, given[line.match.name])

        own, account = self.sides["own"], self.sides["account"]
        rollups = tuple(rollup for form in self.rollups for rollup in form.rollups())
        used = {*own.columns.values(), *own.joined, *account.columns.values(), *(it.predicate for it in rollups)}
        changes: dict[str, Any] = {name: given[name] for name in ("key", "prefix", *self.settings) if name in given}
        changes["filters"] = tuple(test for form in self.filters for test in form.filters())
        if old.shape != "claims":
            changes["predicates"] = {name: kind for name, kind in new.items() if name in used}
        if self.is_history:
            changes["fields"] = own.columns
            if old.observed_at == old.valid_from:
                changes["observed_at"] = given["valid_from"]
        elif self.is_wide:
            changes |= own.parts() | {"rollups": rollups, "account": self._account()}
            changes["monthly"] = tuple(h for h in monthly if h in own.columns or h in account.columns)
        return replace(old, **changes)

    @property
    def setting_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("prefix", *self.settings) if name in self.fields]

    def _add_settings(self) -> None:
        mapping, layout = self.mapping, self.layout
        self.fields["key"] = layout.column_field(
            "Its id is in", mapping.key, help_text="Choose one that never changes."
        )
        if self.is_wide and mapping.kind == PERSON and not mapping.rollups:
            self.fields["account_key"] = layout.column_field(
                "Their account's id is in", mapping.account.key if mapping.account else "", empty="No column"
            )
        if mapping.kind:
            self.fields["prefix"] = forms.CharField(
                label="Prefix for ids",
                required=False,
                initial=mapping.prefix,
                help_text="Keeps this system's ids apart from another's, where both are plain numbers.",
            )
        self.settings = _HISTORY_LABELS if self.is_history else _DETAIL_LABELS if self.is_wide else {}
        for name, label in self.settings.items():
            self.fields[name] = layout.column_field(label, getattr(mapping, name), empty="No column" * self.is_wide)

    def _lines(self) -> list[Line]:
        layout, samples = self.layout, samples_of(self.layout.table, self.mapping)
        offered, lines = self._offered()[:MOST_LINES], []
        labels = layout.shown(header for _, header, _ in offered)
        for number, (name, header, values) in enumerate(offered):
            label, use = labels[number] or f"Column {number + 1}", layout.use_of(name) if self.is_wide else ""
            guess = layout.survey.guess(header, values) if values else None
            groups = target_groups(self.mapping, layout.predicates.values(), guess.type if guess else ValueType.TEXT)
            target = self._menu(
                f"target{number}",
                f"Import {label} as",
                "No field" if use else "Leave out",
                groups,
                self._target_of(name),
            )
            match = None
            if self.is_wide:
                ways = [f"{side}:{it.match[name]}" for side, it in self.sides.items() if name in it.match]
                groups = [("Same record as one with this", match_options(self.mapping))]
                match = self._menu(
                    f"match{number}", f"Match by {label}", "No matching", groups, ways[0] if ways else ""
                )
            lines.append(Line(name, label, use, samples.get(header, []), guess, target, match))
        return lines

    def _offered(self) -> list[tuple[str, str, list[str]]]:
        """The mapping's name, the file's name and some values of each column, or of each field of a history."""
        layout, mapping, header = self.layout, self.mapping, self.layout.table.header
        if self.is_wide:
            return [(name, own, layout.survey.values[own]) for name, own in zip(layout.names, header, strict=True)]
        field, value = layout.positions.get(mapping.predicate), layout.positions.get(mapping.value)
        if not self.is_history or field is None or value is None:
            return []
        mapped = {header_key(name): name for name in mapping.fields}
        found = layout.survey.field_values(header[field], header[value])
        offered = [(mapped.get(header_key(name), name), name, values) for name, values in found.items()]
        return sorted(offered, key=lambda one: one[0] not in mapping.fields)

    def _menu(
        self, name: str, label: str, empty: str, groups: list[tuple[str, Options]], initial: str
    ) -> forms.BoundField:
        choices: list[Any] = [("", empty), *groups]
        if initial and all(value != initial for _, options in groups for value, _ in options):
            choices.append((initial, " ".join(map(label_for, initial.split(":")[1:]))))  # as written in TOML
        widget = forms.Select({"aria-label": label})
        self.fields[name] = forms.ChoiceField(choices=choices, initial=initial, required=False, widget=widget)
        return self[name]

    def _target_of(self, header: str) -> str:
        for side, it in self.sides.items():
            if to := it.columns.get(header):
                is_new = to in self.mapping.predicates and to not in self.layout.predicates
                if is_new and side == "own" and header not in self.mapping.monthly:
                    return f"new:{self.mapping.predicates[to][0]}"
                return f"{side}:{to}" + ":monthly" * (header in self.mapping.monthly)
        return next((f"joined:{to}" for to, headers in self.sides["own"].joined.items() if header in headers), "")

    def _retarget(self, line: Line, target: str, new: dict[str, tuple[ValueType, bool]]) -> None:
        own = self.sides["own"]
        if line.target.initial.startswith("new:"):
            new.pop(own.columns[line.name], None)
        for side in self.sides.values():
            side.drop(line.name)
        way, _, name = target.removesuffix(":monthly").partition(":")
        if way == "new":
            stem = (line.guess or self.layout.survey.guess(line.name, [])).predicate
            names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            own.columns[line.name] = next(it for it in names if it not in new and it not in self.layout.predicates)
            new[own.columns[line.name]] = (ValueType(name), False)
        elif way == "joined":
            own.joined.setdefault(name, []).append(line.name)
        elif way:
            self.sides[way].columns[line.name] = name

    def _rematch(self, header: str, chosen: str) -> None:
        for side in self.sides.values():
            side.match.pop(header, None)
        if chosen:
            side_name, _, way = chosen.partition(":")
            self.sides[side_name].match[header] = way

    def _account(self) -> Subject | None:
        side, old, given = self.sides["account"], self.mapping, self.cleaned_data
        if not (key := given.get("account_key")):
            if side.columns or side.match:
                raise Refused("Some columns are about the person's account, so choose the column with its id.")
            return None
        has_own_prefix = old.account and old.account.prefix != old.prefix
        prefix = old.account.prefix if old.account and has_own_prefix else given["prefix"]
        return Subject(key=key, prefix=prefix, **side.parts())


def with_kind(mapping: Mapping, table: Table, kind: str) -> Mapping:
    """Accounts and people have different fields, so the columns are recognised afresh."""
    if mapping.shape != "wide" or kind == mapping.kind:
        return replace(mapping, kind=kind)
    survey = Layout(table, mapping).survey
    columns = survey.recognise(kind, survey.values) or {mapping.key: "name"}
    return Mapping(kind=kind, key=mapping.key, prefix=mapping.prefix, columns=columns, filters=mapping.filters)
