from django import forms

from claims.models import ACCOUNT, PERSON
from claims.sources import MAX_SOURCE_NAME
from imports.mapping.toml_file import MAX_MAPPING_LENGTH


class UploadForm(forms.Form):
    file = forms.FileField(label="Drop an export here, or choose one", allow_empty_file=True)
    source = forms.CharField(
        label="Source",
        required=False,
        max_length=MAX_SOURCE_NAME,
        widget=forms.TextInput({"list": "sources", "autocomplete": "off"}),
        help_text="The system that it comes from. Leave it empty for Salesforce, HubSpot, Stripe, Intercom or Zendesk.",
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
