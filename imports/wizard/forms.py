from django import forms

from claims.models import ACCOUNT, PERSON
from claims.sources import MAX_SOURCE_NAME
from imports.mapping.toml_file import MAX_MAPPING_LENGTH


def source_field(*, required: bool, help_text: str) -> forms.CharField:
    widget = forms.TextInput({"list": "sources", "autocomplete": "off"})
    return forms.CharField(required=required, max_length=MAX_SOURCE_NAME, widget=widget, help_text=help_text)


class UploadForm(forms.Form):
    file = forms.FileField(label="Drop an export here, or choose one", allow_empty_file=True)
    source = source_field(
        required=False, help_text="The system that it comes from, if you have imported from it before."
    )


class KindForm(forms.Form):
    kind = forms.ChoiceField(label="Each row is about", choices=[(ACCOUNT, "An account"), (PERSON, "A person")])


class TomlForm(forms.Form):
    toml = forms.CharField(
        label="Mapping",
        max_length=MAX_MAPPING_LENGTH,
        widget=forms.Textarea({"rows": 24, "class": "mono", "spellcheck": "false"}),
    )


class StartForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)
    remember = forms.BooleanField(
        label="Save this mapping for the source's next files and syncs", required=False, initial=True
    )
