from typing import Any

from django import forms

from access.models import User
from access.roles import Role
from handoff.contests.forms import SlotsField

LONGEST_NOTE = 500
MOST_ITEMS = 20
_USUAL_CHECKLIST = """Introduce the new owner to the champion
Go through the open promises together
Move the recurring meetings"""


def _thing(label: str, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, max_length=LONGEST_NOTE, widget=forms.Textarea({"rows": 2}), **options)


class HandOffForm(forms.Form):
    receiver = forms.ModelChoiceField(User.objects.none(), label="Hand to", empty_label="Choose a colleague")
    first = _thing("The first thing to know", help_text="Say what the facts do not. The facts go along by themselves.")
    second = _thing("The second", required=False)
    third = _thing("The third", required=False)
    checklist = forms.CharField(
        required=False,
        initial=_USUAL_CHECKLIST,
        widget=forms.Textarea({"rows": 4}),
        help_text="One step a line. Either of you can tick them off.",
    )

    def __init__(self, *args: Any, by: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        others = User.objects.current(Role.AGENT).exclude(id=by.id).order_by("name", "username")
        self.fields["receiver"].queryset = others  # type: ignore[attr-defined]

    def clean_checklist(self) -> list[str]:
        steps = [line.strip() for line in self.cleaned_data["checklist"].splitlines() if line.strip()]
        if len(steps) > MOST_ITEMS or any(len(step) > LONGEST_NOTE for step in steps):
            raise forms.ValidationError(f"A checklist has up to {MOST_ITEMS} steps of {LONGEST_NOTE} characters.")
        return steps

    def answers(self) -> dict[str, Any]:
        """As `hand_off` takes them."""
        typed = self.cleaned_data
        things = [typed[name] for name in ("first", "second", "third") if typed[name]]
        return {"receiver": typed["receiver"], "top_things": things, "checklist": typed["checklist"]}


class ClosingForm(forms.Form):
    note = forms.CharField(max_length=LONGEST_NOTE, required=False)


class CarryForm(forms.Form):
    contest = SlotsField(required=False)
    all = forms.BooleanField(required=False)
    seen_at = forms.DateTimeField()
