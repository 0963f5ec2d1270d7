from typing import Any

from django import forms
from django.utils import timezone

from claims.intake import MAX_REASON_LENGTH
from gate.errors import Refused
from knowledge.documents.formats import MAX_FILE_BYTES, MAX_PAGES, SUFFIXES, read_file, read_sent_text
from knowledge.documents.markup import Extracted
from knowledge.documents.publishing import MAX_TITLE_LENGTH
from knowledge.documents.reader_process import read_apart
from knowledge.forms import InstantField, MomentForm


class ListForm(MomentForm):
    q = forms.CharField(label="Title", required=False, max_length=200, widget=forms.SearchInput)


class VersionForm(forms.Form):
    title = forms.CharField(required=False, max_length=MAX_TITLE_LENGTH, help_text="A file brings its own.")
    valid_from = InstantField(
        label="In force from", initial=timezone.localdate, help_text="Earlier dates keep the version that they had."
    )
    file = forms.FileField(
        required=False,
        widget=forms.FileInput({"accept": ",".join(SUFFIXES)}),
        help_text=f"Markdown, text, HTML, PDF or Word (docx), up to {MAX_FILE_BYTES >> 20} MB and {MAX_PAGES} pages. "
        "Only its text is kept.",
    )
    text = forms.CharField(label="Or paste the text", required=False, widget=forms.Textarea({"rows": 12}))
    reason = forms.CharField(label="Note", required=False, max_length=MAX_REASON_LENGTH)

    def read(self) -> Extracted:
        file, text = self.cleaned_data["file"], self.cleaned_data["text"]
        if bool(file) == bool(text):
            raise Refused("Choose a file or paste the text, and not both." if file else "Choose a file or paste text.")
        return read_apart(read_file, file.name, file.read(MAX_FILE_BYTES + 1)) if file else read_sent_text(text)

    def details(self) -> dict[str, Any]:
        return {"read": self.read, **{name: self.cleaned_data[name] for name in ("title", "valid_from", "reason")}}


class EndForm(forms.Form):
    at = InstantField(label="No longer in force from", initial=timezone.localdate)
    reason = forms.CharField(required=False, max_length=MAX_REASON_LENGTH)
