from datetime import date, datetime, time, timedelta
from zoneinfo import available_timezones

import phonenumbers
from babel import Locale
from babel.numbers import get_territory_currencies
from django import forms
from django.utils import timezone

from access.roles import DUTIES, Role
from ui.forms import DateInput

Choices = list[tuple[str, str]]


def _zones() -> Choices:
    names = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ("UTC", *names)]


def _currencies() -> Choices:
    codes = {code for region in phonenumbers.SUPPORTED_REGIONS for code in get_territory_currencies(region)}
    names = Locale("en").currencies
    return [(code, f"{code} · {names.get(code, code)}") for code in sorted(codes)]


def _regions() -> Choices:
    names = Locale("en").territories
    return sorted(((code, names.get(code, code)) for code in phonenumbers.SUPPORTED_REGIONS), key=lambda pair: pair[1])


def end_of_day(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day + timedelta(days=1), time()))


class LocalityForm(forms.Form):
    organisation = forms.CharField(
        max_length=100, required=False, help_text="Your company, as receipts should name it."
    )
    time_zone = forms.ChoiceField(
        choices=_zones, initial="UTC", help_text="A date without a time starts at midnight in this zone."
    )
    currency = forms.ChoiceField(choices=_currencies, initial="USD", help_text="For amounts that name none.")
    phone_region = forms.ChoiceField(
        label="Country for phone numbers", choices=_regions, initial="US", help_text="For numbers without a + prefix."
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


class UserForm(NamesForm):
    roles = forms.MultipleChoiceField(
        choices=[(role.value, f"{role.label}: {duty[0].lower()}{duty[1:]}") for role, duty in DUTIES.items()],
        initial=[Role.AGENT.value],
        widget=forms.CheckboxSelectMultiple,
    )
    expires_at = forms.DateField(
        label="Last day of access",
        required=False,
        widget=DateInput({"max": "2999-12-31"}),
        help_text="For an outside auditor or a contractor. Their sessions and tokens stop when that day ends.",
    )

    def clean_expires_at(self) -> datetime | None:
        day = self.cleaned_data["expires_at"]
        if day and not 2000 <= day.year < 3000:
            raise forms.ValidationError("Check the year.")
        return day and end_of_day(day)


class TokenForm(forms.Form):
    label = forms.CharField(label="What is it for?", max_length=100)
    source = forms.CharField(
        label="Limit to one source",
        max_length=100,
        required=False,
        empty_value=None,
        help_text="The token can then write that source's claims, and can read nothing.",
    )
