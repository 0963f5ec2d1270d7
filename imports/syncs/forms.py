from typing import Any

from django import forms
from django.conf import settings

from imports.models import Sync


class FolderForm(forms.ModelForm):
    location = forms.CharField(label="Folder", max_length=1000)
    pattern = forms.CharField(
        label="Files named",
        max_length=200,
        initial="*",
        help_text="* stands for anything, as in accounts-*.csv. A date in the name, such as 2026-03-01, says when "
        "the export was taken. Without one, the file's modification time does.",
    )

    class Meta:
        model = Sync
        fields = ["location", "pattern", "schedule", "paused"]
        labels = {"schedule": "Look for new files"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.kind == Sync.Kind.FOLDER:
            self.fields["location"].help_text = "On the server, under a folder that its operator has allowed."
        if not self.instance.pk:
            del self.fields["paused"]


class BucketForm(FolderForm):
    location = forms.CharField(label="Bucket and prefix", max_length=1000, help_text="Such as s3://bucket/exports/.")
    endpoint = forms.ChoiceField(label="Server", required=False)
    region = forms.RegexField(r"^[a-z0-9][a-z0-9-]*$", max_length=40, required=False, help_text="Such as eu-west-1.")
    access_key = forms.RegexField(
        r"^[!-~]+$", max_length=200, strip=True, help_text="It only needs to list and read the prefix."
    )
    secret = forms.CharField(
        label="Secret key",
        max_length=500,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Stored encrypted, and never shown again.",
    )

    field_order = ["location", "endpoint", "region", "access_key", "secret"]

    class Meta(FolderForm.Meta):
        fields = [*FolderForm.Meta.fields, "endpoint", "region", "access_key"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        servers = [*((endpoint, endpoint) for endpoint in settings.SYNC_S3_ENDPOINTS), ("", "Amazon S3")]
        self.fields["endpoint"].choices = servers  # type: ignore[attr-defined]
        if self.instance.pk:
            self.fields["secret"].required = False
            self.fields["secret"].help_text = "Leave it empty to keep the stored one."
