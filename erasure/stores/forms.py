from typing import Any

from django import forms
from django.core.validators import URLValidator

from erasure.stores.configuring import SHORTEST_WEBHOOK_SECRET
from erasure.stores.models import Kind, Store
from ui.forms import DayField

_NEVER_SHOWN = "It is stored encrypted and never shown again."


def _address(label: str, help_text: str) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, max_length=500, validators=[URLValidator()])


def _secret(label: str, help_text: str) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, help_text=help_text, max_length=500, widget=widget)


class StoreForm(forms.Form):
    name = forms.CharField(max_length=80, help_text="Receipts call the store by this name.")

    def __init__(self, data: Any, *, store: Store) -> None:
        initial = {name: getattr(store, name) for name in self.base_fields if name != "secret" and store.id}
        super().__init__(data, initial=initial | {"prefixes": "\n".join(store.prefixes)})
        if store.id and (secret := self.fields.get("secret")):
            secret.required, secret.help_text = False, "Leave it empty to keep the present one."


class BucketForm(StoreForm):
    url = _address("Server", "Such as https://s3.eu-west-1.amazonaws.com")
    region = forms.RegexField(r"^[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*$", max_length=40, initial="us-east-1", strip=True)
    bucket = forms.RegexField(r"^[a-zA-Z0-9._-]+$", max_length=255, strip=True)
    prefixes = forms.CharField(
        label="A person's folders",
        help_text="One a line, such as customers/{email}/. Use {email}, {key} or {phone}. "
        "An erasure deletes every version of everything in them.",
        max_length=4000,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
    )
    access_key = forms.RegexField(
        r"^[!-~]+$", label="Access key ID", max_length=200, strip=True, widget=forms.TextInput({"autocomplete": "off"})
    )
    secret = _secret("Secret access key", _NEVER_SHOWN)

    def clean_prefixes(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["prefixes"].splitlines() if line.strip()]


class WebhookForm(StoreForm):
    url = _address("Address", "It is sent each erased person's keys, e-mail addresses, phone numbers and names.")
    secret = _secret(
        "Signing secret", f"At least {SHORTEST_WEBHOOK_SECRET} random characters, known to both sides. {_NEVER_SHOWN}"
    )


class ManualForm(StoreForm):
    instructions = forms.CharField(
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 4}),
        help_text="What the privacy officer must do there, or which team to ask.",
    )


STORE_FORMS: dict[str, type[StoreForm]] = {Kind.BUCKET: BucketForm, Kind.WEBHOOK: WebhookForm, Kind.MANUAL: ManualForm}


class StatementForm(forms.Form):
    retained = forms.TypedChoiceField(
        label="What is true of this store?",
        choices=[("no", "The person was erased there, and I attest it"), ("yes", "It keeps a copy of their data")],
        coerce=lambda answer: answer == "yes",
        widget=forms.RadioSelect,
    )
    text = forms.CharField(
        label="What was done, or the ground for keeping the copy",
        help_text="This goes on the receipt, which cannot be changed. Name nobody.",
        max_length=500,
        widget=forms.Textarea({"rows": 3}),
    )
    expires_on = DayField(label="The copy is kept until", required=False)
