import re
from datetime import date
from typing import Any

from django import forms
from django.utils.html import format_html

from erasure.desk.deadlines import today
from erasure.desk.intake import Card
from erasure.desk.review import StoredValue
from erasure.models import PERSON, RESTRICTION, Request
from erasure.reach import Choices, Known
from ui.dates import day
from ui.forms import DateInput

LONGEST_NOTE = 1000
NO_RECORD = 0
NAME_NOBODY = "This stays after the erasure, so do not name the person."
IDENTITY_EXAMPLE = "Such as “Replied from the address on file”."


def note(label: str, help_text: str = "", *, required: bool = True) -> forms.CharField:
    widget = forms.Textarea({"rows": 2})
    return forms.CharField(label=label, help_text=help_text, required=required, max_length=LONGEST_NOTE, widget=widget)


def _detail(label: str, field: type[forms.CharField] = forms.CharField) -> forms.CharField:
    """Kept out of the browser's memory of forms, which no erasure reaches."""
    detail = field(label=label, required=False, max_length=254)
    detail.widget.attrs["autocomplete"] = "off"
    return detail


class FilingForm(forms.Form):
    kind = forms.ChoiceField(
        label="What they ask for",
        choices=[(PERSON, "Erasure: delete what we hold"), (RESTRICTION, "Restriction: keep it, but stop all use")],
        initial=PERSON,
        widget=forms.RadioSelect,
    )
    received_on = forms.DateField(
        label="Received on", initial=today, widget=DateInput, help_text="The answer is due one calendar month later."
    )
    identity_check = note("Identity check", f"How you know it is them. {IDENTITY_EXAMPLE}", required=False)
    reason = note("Note", "Deleted with the rest of their data.", required=False)

    def clean_received_on(self) -> date:
        if self.cleaned_data["received_on"].year < 2000:
            raise forms.ValidationError("Give the year in full.")
        return self.cleaned_data["received_on"]


class IntakeForm(FilingForm):
    name = _detail("Name")
    email = _detail("E-mail address", forms.EmailField)
    phone = _detail("Phone number")
    field_order = ["name", "email", "phone"]


class MatchForm(forms.Form):
    subject = forms.TypedChoiceField(label="Their record", coerce=int, widget=forms.RadioSelect)

    def __init__(self, data: Any, *, cards: list[Card]) -> None:
        super().__init__(data)
        label = '<span><strong>{}</strong><br><span class="muted">{}</span></span>'
        choices = [(card.id, format_html(label, card.name, card.details)) for card in cards]
        nobody = format_html(label, "None of these", "They have no record. Everything else is still searched.")
        self.fields["subject"].choices = [*choices, (NO_RECORD, nobody)]  # type: ignore[attr-defined]


class RemovalForm(forms.Form):
    reason = note("Why it must go", "Do not repeat the data here.")


class ValueRemovalForm(RemovalForm):
    value = forms.ChoiceField(label="The value", widget=forms.RadioSelect)
    field_order = ["value"]

    def __init__(self, data: Any, *, values: dict[str, StoredValue]) -> None:
        super().__init__(data, initial={"value": next(iter(values))} if len(values) == 1 else None)
        self.fields["value"].choices = [(id, value.text) for id, value in values.items()]  # type: ignore[attr-defined]


class FindForm(forms.Form):
    text = forms.CharField(
        label="E-mail address or reference", max_length=254, widget=forms.TextInput({"autocomplete": "off"})
    )


class ApprovalForm(forms.Form):
    """Each identifier in doubt needs an answer, so one that came up after the page was read stops the approval."""

    identity_check = note("Identity check", f"How the requester was identified. {IDENTITY_EXAMPLE}")
    confirmation = forms.CharField(widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "characters"}))

    def __init__(self, data: Any, *, request: Request, identifiers: list[Known], initial: dict[str, str]) -> None:
        super().__init__(data, initial=initial)
        self.word = "ERASE" if request.kind == PERSON else "REMOVE"
        self.fields["confirmation"].label = f"Type {self.word} to confirm"
        self.fields["identity_check"].required = request.kind == PERSON
        if not request.is_about_person:
            del self.fields["identity_check"]
        if request.kind == RESTRICTION:
            del self.fields["confirmation"]
        self.doubtful = [known for known in identifiers if known.doubt]
        for known in self.doubtful:
            answers = {"theirs": "Treat it as theirs everywhere", "leave": "Leave it alone outside their record"}
            answers["leave" if known.kept_by_default else "theirs"] += " (suggested)"
            self.fields[known.id] = forms.ChoiceField(
                label="Your decision",
                choices=list(answers.items()),
                widget=forms.RadioSelect,
                error_messages={"required": "Decide this one."},
            )

    def clean_confirmation(self) -> str:
        if self.cleaned_data["confirmation"].upper() != self.word:
            raise forms.ValidationError(f"Type the word {self.word}.")
        return self.word


def choices_in(data: Any, identifiers: list[Known]) -> Choices:
    """The decisions made so far on an approval form. A passage's id is a keyed hash."""
    keep = {known.id: data[known.id] == "leave" for known in identifiers if known.doubt and known.id in data}
    return Choices(keep, [id for id in data.getlist("keep_texts") if re.fullmatch("[0-9a-f]{32}", id)])


class ExtensionForm(forms.Form):
    months = forms.TypedChoiceField(label="New due date", coerce=int, widget=forms.RadioSelect)
    reason = note("Reason", f"The reply to them quotes it. {NAME_NOBODY}")

    def __init__(self, data: Any, *, dates: dict[int, date]) -> None:
        super().__init__(data)
        choices = [(months, f"{day(due)} ({months} more month{'s' * (months > 1)})") for months, due in dates.items()]
        self.fields["months"].choices = choices  # type: ignore[attr-defined]
