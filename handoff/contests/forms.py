"""What the inbox's forms send: ids, and the known time of the page."""

import re
from typing import Any

from django import forms
from django.http import QueryDict

from claims.models import Predicate, Source
from gate.errors import Refused
from handoff.contests.settling import MOST_AT_ONCE
from handoff.contests.stakes import Slot

_SLOT = re.compile(r"(\d{1,18})-(\d{1,4})", re.ASCII)


class SlotsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[Slot]:
        found = [_SLOT.fullmatch(text) for text in value or ()]
        if not all(found) or len(found) > MOST_AT_ONCE:
            raise forms.ValidationError(f"Name up to {MOST_AT_ONCE} contests, each by its two ids.")
        return list(dict.fromkeys((int(match[1]), int(match[2])) for match in found if match))


class FilterForm(forms.Form):
    mine = forms.BooleanField(required=False)
    field = forms.ModelChoiceField(Predicate.objects.all(), required=False)
    source = forms.ModelChoiceField(Source.objects.all(), required=False)


class SettleForm(forms.Form):
    contest = SlotsField()
    claim = forms.CharField(max_length=100)
    seen_at = forms.DateTimeField()


class UndoForm(forms.Form):
    contest = SlotsField()
    decision = forms.CharField(max_length=100)


class BulkForm(FilterForm):
    source = forms.ModelChoiceField(Source.objects.all())
    shown = SlotsField(required=False)
    contest = SlotsField(required=False)
    rest = forms.BooleanField(required=False)
    trust = forms.BooleanField(required=False)
    seen_at = forms.DateTimeField()


def cleaned(kind: type[forms.Form], data: QueryDict) -> dict[str, Any]:
    form = kind(data)
    if not form.is_valid():
        name, errors = next(iter(form.errors.items()))
        raise Refused(f"{name}: {errors[0]}")
    return form.cleaned_data
