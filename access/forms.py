from datetime import datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import phonenumbers
from babel import Locale
from babel.numbers import get_territory_currencies
from django import forms

from access.log import action_choices
from access.models import User
from access.roles import DUTIES, Role
from ui.dates import start_of
from ui.forms import DayField, LongSelect

Choices = list[tuple[str, str]]


@cache
def _zones() -> Choices:
    names = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ("UTC", *names)]


@cache
def _currencies() -> Choices:
    codes = {code for region in phonenumbers.SUPPORTED_REGIONS for code in get_territory_currencies(region)}
    names = Locale("en").currencies
    return [(code, f"{code} · {names.get(code, code)}") for code in sorted(codes)]


@cache
def _regions() -> Choices:
    names = Locale("en").territories
    return sorted(((code, names.get(code, code)) for code in phonenumbers.SUPPORTED_REGIONS), key=lambda pair: pair[1])


class LocalityForm(forms.Form):
    organisation = forms.CharField(
        max_length=100, required=False, help_text="Your company, as receipts should name it."
    )
    time_zone = forms.ChoiceField(
        choices=_zones,
        widget=LongSelect,
        initial="UTC",
        help_text="A date without a time starts at midnight in this zone.",
    )
    currency = forms.ChoiceField(
        choices=_currencies, widget=LongSelect, initial="USD", help_text="For amounts that name none."
    )
    phone_region = forms.ChoiceField(
        label="Country for phone numbers",
        choices=_regions,
        widget=LongSelect,
        initial="US",
        help_text="For numbers without a + prefix.",
    )


class InstallationForm(LocalityForm):
    require_two_factor = forms.BooleanField(
        label="Require two-factor sign-in",
        required=False,
        help_text="Those who sign in with a password must set up an authenticator app before they see any data.",
    )


class NamesForm(forms.Form):
    name = forms.CharField(label="Full name", max_length=150)
    username = forms.CharField(max_length=150, widget=forms.TextInput({"autocapitalize": "none"}))
    email = forms.EmailField(label="E-mail address", max_length=254, required=False)


class FirstAdminForm(LocalityForm, NamesForm):
    password = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"}))

    field_order = ["name", "username", "email", "password"]

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["time_zone"].widget.attrs["data-guess-zone"] = not self.is_bound


class UserForm(NamesForm):
    roles = forms.MultipleChoiceField(
        choices=[(role.value, f"{role.label}: {duty[0].lower()}{duty[1:]}") for role, duty in DUTIES.items()],
        initial=[Role.AGENT.value],
        widget=forms.CheckboxSelectMultiple,
    )
    expires_at = DayField(
        label="Last day of access",
        required=False,
        help_text="For an outside auditor or a contractor. Their sessions and tokens stop when that day ends.",
    )

    def clean_expires_at(self) -> datetime | None:
        day = self.cleaned_data["expires_at"]
        return day and start_of(day + timedelta(days=1))


class TokenForm(forms.Form):
    label = forms.CharField(label="What is it for?", max_length=100)
    source = forms.CharField(
        label="Limit to one source",
        max_length=100,
        required=False,
        empty_value=None,
        help_text="The token can then write that source's claims, and can read nothing.",
    )

    def __init__(self, *args: Any, user: User) -> None:
        super().__init__(*args)
        if not user.has_role(Role.AGENT):
            del self.fields["source"]


class LogFilterForm(forms.Form):
    by = forms.ModelChoiceField(
        User.objects.order_by("name", "username"), label="Person", required=False, empty_label="Anyone"
    )
    action = forms.ChoiceField(required=False, choices=lambda: [("", "Anything"), *action_choices()])
    subject = forms.IntegerField(label="Subject number", required=False, min_value=1, max_value=2**63 - 1)
    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)
