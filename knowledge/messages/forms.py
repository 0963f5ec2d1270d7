from datetime import datetime
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from claims.built_in import BuiltIn
from claims.instants import parse_day
from claims.values import MAX_VALUE_LENGTH
from gate.errors import Refused
from knowledge.forms import InstantField
from knowledge.messages.adding import MAX_FILES
from knowledge.messages.deciding import ABOUT_A_PERSON
from knowledge.messages.linking import account_called, person_named
from knowledge.messages.reading.drafts import MAX_CHARACTERS
from knowledge.messages.reading.files import MAX_FILE_BYTES
from knowledge.messages.reading.mail import MAX_IN_MAILBOX
from knowledge.messages.storing import MAX_TITLE_LENGTH
from knowledge.models import Proposal
from ui.forms import DayField

_OTHERWISE = "Its name or key. Left empty, it is found from the e-mail addresses."


class AccountField(forms.CharField):
    """An account's name or key, as its id."""

    def clean(self, value: Any) -> Any:
        try:
            return account_called(text).id if (text := super().clean(value)) else None
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        files = [forms.FileField.clean(self, file) for file in data or [None]]
        if len(files) > MAX_FILES or sum(file.size for file in files) > MAX_FILE_BYTES:
            raise forms.ValidationError(f"Add up to {MAX_FILES} files and {MAX_FILE_BYTES >> 20} MB at a time.")
        return files


class FilesForm(forms.Form):
    chosen = ManyFilesField(
        label="Files",
        help_text=f"E-mails (.eml), a mailbox (mbox), or transcripts from Zoom or Teams (.vtt). Up to "
        f"{MAX_FILE_BYTES >> 20} MB and {MAX_IN_MAILBOX} messages at a time. Only the text is kept, not attachments.",
    )
    held_at = InstantField(
        label="Day of the call", required=False, help_text="Needed for a transcript. It also dates an undated e-mail."
    )
    account = AccountField(required=False, max_length=300, help_text=_OTHERWISE)

    def details(self) -> dict[str, Any]:
        files = ((file.name, file.read()) for file in self.cleaned_data["chosen"])
        return {"files": files, "held_at": _now_if_today(self.cleaned_data["held_at"])}


class NoteForm(forms.Form):
    text = forms.CharField(max_length=MAX_CHARACTERS, widget=forms.Textarea({"rows": 8}))
    title = forms.CharField(required=False, max_length=MAX_TITLE_LENGTH)
    author = forms.EmailField(
        label="Written by", required=False, help_text="Their e-mail address. Leave it empty for your own notes."
    )
    sent_at = InstantField(label="Written on", initial=timezone.localdate)
    account = AccountField(required=False, max_length=300, help_text=_OTHERWISE)

    def details(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in ("text", "title", "author", "sent_at")}


class LinkForm(forms.Form):
    account = AccountField(max_length=300, help_text="Its name or key.")


class ListForm(forms.Form):
    waiting = forms.BooleanField(required=False)


class ProposalForm(forms.Form):
    """It asks only what this proposal needs."""

    def __init__(self, data: Any, proposal: Proposal, people: dict[int, str]) -> None:
        super().__init__(data, auto_id=f"{proposal.id.hex}-%s", use_required_attribute=False)
        author, field = proposal.part.author, proposal.predicate_id
        if field in ABOUT_A_PERSON:
            named = person_named(proposal.name, people, or_first_name=True) if proposal.name else author.subject_id
            meant = proposal.person_id or named
            self.fields["person_id"] = forms.TypedChoiceField(
                label="Person",
                coerce=int,
                choices=[("", "Choose…"), *sorted(people.items(), key=lambda person: person[1])],
                initial=meant,
                help_text="" if meant else "Not listed? Add them to the account's people first.",
            )
        if field == BuiltIn.RENEWAL_DATE:
            self.fields["value"] = DayField(initial=parse_day(proposal.value))
        elif field != BuiltIn.CHAMPION:
            widget = forms.Textarea({"rows": 3}) if field == BuiltIn.PROMISE else forms.TextInput
            self.fields["value"] = forms.CharField(initial=proposal.value, max_length=MAX_VALUE_LENGTH, widget=widget)
        if not author.said_at:
            self.fields["said_at"] = InstantField(label="Written on", help_text="The message does not say when.")

    @property
    def needs_input(self) -> bool:
        return not all(field.initial for field in self.fields.values())

    def details(self) -> dict[str, Any]:
        value = self.cleaned_data.get("value")
        return {**self.cleaned_data, "value": value and str(value)}


def _now_if_today(instant: datetime | None) -> datetime | None:
    """So that this afternoon's call does not pass for older than this morning's sync."""
    return timezone.now() if instant and timezone.localdate(instant) == timezone.localdate() else instant
