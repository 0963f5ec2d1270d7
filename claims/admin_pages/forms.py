from datetime import timedelta
from typing import Any

from django import forms
from django.utils.text import slugify

from claims.models import ACCOUNT, PERSON, Predicate, Source
from claims.resolution.types import CERTAIN
from claims.values import ValueType

TYPE_LABELS = {
    ValueType.TEXT: "Text",
    ValueType.NUMBER: "Number",
    ValueType.MONEY: "Money",
    ValueType.DATE: "Date",
    ValueType.BOOLEAN: "Yes or no",
    ValueType.EMAIL: "E-mail address",
    ValueType.PHONE: "Phone number",
    ValueType.DOMAIN: "Web domain",
    ValueType.ACCOUNT: "An account",
    ValueType.PERSON: "A person",
}
_PERCENT = CERTAIN // 100


class Percent(forms.DecimalField):
    """Shown from 0 to 100, stored in ten-thousandths."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, decimal_places=2, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value / _PERCENT:g}" if isinstance(value, int) else value

    def clean(self, value: Any) -> int | None:
        percent = super().clean(value)
        return None if percent is None else int(percent * _PERCENT)


class NewFieldForm(forms.Form):
    label = forms.CharField(label="Name", max_length=60)
    type = forms.ChoiceField(choices=TYPE_LABELS.items(), help_text="This cannot change later.")
    many = forms.BooleanField(
        label="It can have several values at once",
        required=False,
        help_text="As e-mail addresses can. They never compete.",
    )

    def name(self) -> str:
        return slugify(self.cleaned_data["label"]).replace("-", "_")


class FieldForm(forms.Form):
    label = forms.CharField(label="Name", max_length=60)
    applies_to = forms.ChoiceField(
        label="Offered for",
        required=False,
        choices=[("", "Accounts and people"), (ACCOUNT, "Accounts"), (PERSON, "People")],
    )
    allowed = forms.CharField(
        label="Allowed values",
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 5, "placeholder": "Green = healthy, good\nAmber\nRed = at risk"}),
        help_text="One a line, with its other spellings after an equals sign. Leave it empty to allow any value. "
        "What is already stored stays as it is.",
    )
    epsilon = Percent(
        label="Contest margin, in points",
        help_text="Values whose confidence is this close are contested. Beyond it, the more trusted one wins.",
    )
    stale_after = forms.IntegerField(
        label="Goes stale after, in days",
        required=False,
        min_value=1,
        max_value=36_500,
        help_text="A value that no source has confirmed for this long is flagged.",
    )

    def __init__(self, data: Any, predicate: Predicate) -> None:
        lines = [
            f"{value} = {', '.join(aliases)}" if aliases else value for value, aliases in predicate.allowed.items()
        ]
        days = predicate.stale_after and predicate.stale_after.days
        super().__init__(data, initial=vars(predicate) | {"allowed": "\n".join(lines), "stale_after": days})
        if predicate.type != ValueType.TEXT:
            del self.fields["allowed"]

    def clean_allowed(self) -> dict[str, list[str]]:
        lines = (line.partition("=") for line in self.cleaned_data["allowed"].splitlines() if line.strip())
        return {
            value.strip(): [alias.strip() for alias in rest.split(",") if alias.strip()] for value, _, rest in lines
        }

    def clean_stale_after(self) -> timedelta | None:
        days = self.cleaned_data["stale_after"]
        return timedelta(days=days) if days else None


class TrustForm(forms.Form):
    confidence = Percent(label="Confidence, in percent", required=False, help_text="Left empty, it is 80.")

    def __init__(self, data: Any, source: Source, predicates: list[Predicate]) -> None:
        super().__init__(data, initial={"confidence": source.confidence})
        self.predicates = predicates
        for predicate in predicates:
            initial = source.confidence_by_predicate.get(predicate.name)
            self.fields[f"field-{predicate.id}"] = Percent(label=predicate.label, required=False, initial=initial)

    def field_rows(self) -> list[forms.BoundField]:
        return [self[f"field-{predicate.id}"] for predicate in self.predicates]

    def by_predicate(self) -> dict[str, int]:
        given = {predicate.name: self.cleaned_data[f"field-{predicate.id}"] for predicate in self.predicates}
        return {name: confidence for name, confidence in given.items() if confidence is not None}
