from typing import Any

from django import forms
from django.utils import timezone

from claims.reading import Moment
from claims.times import named_instant
from gate.errors import Refused
from knowledge.models import Switches
from ui.forms import DateInput


class InstantField(forms.CharField):
    """A date picker's day as its midnight. A link may give an exact time instead."""

    widget = DateInput

    def clean(self, value: Any) -> Any:
        try:
            return named_instant(super().clean(value) or None, str(self.label))
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


class MomentForm(forms.Form):
    at = InstantField(label="True on", required=False)
    known_at = InstantField(label="As known on", required=False)

    def moment(self) -> Moment:
        """Today's date means now."""
        if not self.is_valid():
            raise Refused(" ".join(str(error) for errors in self.errors.values() for error in errors))
        given = [self.cleaned_data[name] for name in Moment._fields]
        today = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
        return Moment(*(None if instant == today else instant for instant in given))


class SwitchesForm(forms.ModelForm):
    class Meta:
        model = Switches
        fields = ["answers", "extraction", "conversation_days"]
        labels = {
            "answers": "Answer questions",
            "extraction": "Propose facts from messages",
            "conversation_days": "Keep conversations for this many days",
        }
        help_texts = {"conversation_days": "Older questions, answers and cached answers are hidden, then deleted."}
