"""The editor's forms for one filter and for one roll-up. Each list of them ends with an empty one."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict

from claims.built_in import label_for
from imports.mapping import Filter, Rollup
from imports.mapping.model import PERIODS_A_YEAR
from imports.wizard.layout import Layout
from imports.wizard.targets import field_options

_BLANK = "(blank)"
_TAKES = [
    ("count", "The number of rows"),
    ("sum", "The sum"),
    ("arr", "The sum for a year"),
    ("latest", "The latest value"),
]


class FilterForm(forms.Form):
    def __init__(self, data: QueryDict | None, layout: Layout, test: Filter | None, prefix: str) -> None:
        super().__init__(data, prefix=prefix, use_required_attribute=False)
        values = [value or _BLANK for value in layout.shown(test.only or test.without)] if test else []
        self.fields["column"] = layout.column_field("Keep rows where", test.column if test else "", empty="No filter")
        self.fields["way"] = forms.ChoiceField(
            label="Test",
            choices=[("only", "is one of"), ("without", "is none of")],
            initial="without" if test and test.without else "only",
        )
        self.fields["values"] = forms.CharField(
            label="Values, one a line",
            required=False,
            max_length=20_000,
            initial="\n".join(values),
            widget=forms.Textarea({"rows": min(max(len(values), 1), 5), "placeholder": _BLANK}),
        )

    def filters(self) -> tuple[Filter, ...]:
        given = self.cleaned_data
        lines = [line.strip() for line in given["values"].splitlines() if line.strip()] or [_BLANK]
        values = {given["way"]: tuple("" if line == _BLANK else line for line in lines)}
        return (Filter(column=given["column"], **values),) if given["column"] else ()


class RollupForm(forms.Form):
    def __init__(self, data: QueryDict | None, layout: Layout, rollup: Rollup | None, prefix: str) -> None:
        super().__init__(data, prefix=prefix, use_required_attribute=False)
        self.rollup = it = rollup or Rollup(predicate="", take="count")
        self.test = FilterForm(data, layout, next(iter(it.filters), None), f"{prefix}-filter")
        options = field_options("own", layout.mapping.kind, layout.predicates.values())
        fields = {value.removeprefix("own:"): label for value, label in options}
        for name in filter(None, [*layout.mapping.predicates, it.predicate]):
            fields.setdefault(name, label_for(name) + ("" if name in layout.predicates else " (new)"))
        self.fields.update(
            predicate=forms.ChoiceField(
                label="Field", choices=[("", "No total"), *fields.items()], required=False, initial=it.predicate
            ),
            take=forms.ChoiceField(label="Is", choices=_TAKES, initial=it.take),
            column=layout.column_field("Of the column", it.column, empty="None"),
            by=layout.column_field("Latest by the date in", it.by, empty="None"),
            quantity=layout.column_field("Times the quantity in", it.quantity, empty="None"),
            interval=layout.column_field("Billing period in", it.interval, empty="No column"),
            every=forms.ChoiceField(
                label="Else billed every",
                choices=[(period, period) for period in PERIODS_A_YEAR],
                initial=it.every or "month",
            ),
        )

    def is_valid(self) -> bool:
        return all([super().is_valid(), self.test.is_valid()])

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("predicate") and given.get("take") != "count" and not given.get("column"):
            self.add_error("column", "Choose the column.")
        if given.get("predicate") and given.get("take") == "latest" and not given.get("by"):
            self.add_error("by", "Choose the column that says which row is the latest.")
        return given

    def rollups(self) -> tuple[Rollup, ...]:
        given, take = self.cleaned_data, self.cleaned_data["take"]
        if not given["predicate"]:
            return ()
        interval = given["interval"] if take == "arr" else ""
        rollup = replace(
            self.rollup,
            predicate=given["predicate"],
            take=take,
            column=given["column"] if take != "count" else "",
            by=given["by"] if take == "latest" else "",
            quantity=given["quantity"] if take in ("sum", "arr") else "",
            interval=interval,
            interval_count=self.rollup.interval_count if take == "arr" else "",
            every=given["every"] if take == "arr" and not interval else "",
            filters=self.test.filters() + self.rollup.filters[1:],
        )
        return (rollup,)
