"""How forms look, and how they show a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.forms.renderers import TemplatesSetting

from gate.errors import Conflict, Refused

_YEARS = "The year must be between 1900 and 2999."


class Renderer(TemplatesSetting):
    form_template_name = "ui/form.html"
    field_template_name = "ui/field.html"


class DateInput(forms.DateInput):
    """The browser's own date picker."""

    input_type = "date"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%d")


class DayField(forms.DateField):
    """A date from the picker, in a year that is safe to do arithmetic with."""

    widget = DateInput
    default_validators = [MinValueValidator(date(1900, 1, 1), _YEARS), MaxValueValidator(date(2999, 12, 31), _YEARS)]


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show wrong input or a conflict above the form, keeping what was typed. Other refusals get their own page."""
    try:
        yield
    except Refused as refusal:
        if refusal.status not in (Refused.status, Conflict.status):
            raise
        form.add_error(None, str(refusal))


class LongSelect(forms.Select):
    """For hundreds of choices: Django's own renders two templates for each."""

    template_name = "ui/long_select.html"
