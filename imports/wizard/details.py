"""What only a person knows about a file: when it was taken, whether it is whole, its spellings and its owners."""

from dataclasses import replace
from datetime import datetime, time
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone

from access.models import User
from gate.screen import current_screen
from imports.dating import time_in_name
from imports.mapping import Mapping, Question
from imports.models import Draft
from imports.reading import bound
from imports.tables import Table
from imports.wizard.forms import source_field
from imports.wizard.unknown_owners import unknown_owners
from ui.forms import DayField

_WHOLE = [
    ("some", "Only some records. What it leaves out or blank stays as it is."),
    ("all", "Every record: a full export. What it leaves out or blank has ended, as far as this source said it."),
]


def questions_about(table: Table, mapping: Mapping) -> list[Question]:
    """What the file alone does not settle. Anything else that would stop the import is refused."""
    trial = replace(mapping, date_order=None, decimal=None)
    questions: list[Question] = []
    while True:
        try:
            bound(trial, table)
            return questions
        except Question as question:
            questions.append(question)
            answer: dict[str, Any] = {question.option: next(iter(question.choices))}
            trial = replace(trial, **answer)


class DetailsForm(forms.Form):
    source = source_field(
        required=True,
        help_text="The system that it comes from. A source's newer values replace its older ones. "
        "Where two sources disagree, you see a contest.",
    )
    taken = forms.ChoiceField(
        label="When was this export taken?",
        choices=[("now", "Just now"), ("earlier", "Earlier")],
        widget=forms.RadioSelect,
        help_text="An older export adds to the history, and does not replace what is newer.",
    )
    day = DayField(label="Day", required=False)
    clock = forms.TimeField(
        label="Time, if you know it", required=False, widget=forms.TimeInput({"type": "time"}, "%H:%M")
    )
    whole = forms.ChoiceField(label="What does the file hold?", choices=_WHOLE, widget=forms.RadioSelect)

    def __init__(self, data: QueryDict | None, *, draft: Draft, table: Table, mapping: Mapping) -> None:
        super().__init__(
            data,
            initial={"source": current_screen().redact(draft.source), "whole": "all" if mapping.snapshot else "some"},
        )
        self.draft, self.mapping = draft, mapping
        self._suggest_time()
        if mapping.shape == "history":
            del self.fields["whole"]
            if mapping.observed_at:  # each row says when it was seen
                del self.fields["taken"]

        self.questions = [self._ask(question) for question in questions_about(table, mapping)]
        self.owner_names = unknown_owners(table, mapping)
        users = [("", "Keep as written"), *((user.pk, str(user)) for user in User.objects.current().order_by("name"))]
        for number, name in enumerate(self.owner_names):
            self.fields[f"owner{number}"] = forms.TypedChoiceField(
                label=name, choices=users, coerce=int, required=False
            )

    @property
    def owners(self) -> list[forms.BoundField]:
        return [self[f"owner{number}"] for number in range(len(self.owner_names))]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("taken") == "earlier" and "day" in given and "clock" in given:
            if not given["day"]:
                self.add_error("day", "Give the day on which the export was taken.")
            elif self.observed_at() > timezone.now():
                self.add_error("day", "That is in the future.")
        return given

    def observed_at(self) -> datetime:
        given, uploaded_at = self.cleaned_data, self.draft.created_at
        if given.get("taken") != "earlier" or (given["day"] == timezone.localdate(uploaded_at) and not given["clock"]):
            return uploaded_at
        return timezone.make_aware(datetime.combine(given["day"], given["clock"] or time.min))

    def answered(self) -> Mapping:
        answers = {field.name: self.cleaned_data[field.name] for field in self.questions}
        return replace(self.mapping, snapshot=self.cleaned_data.get("whole") == "all", **answers)

    def aliases(self) -> dict[str, int]:
        """The id of the user that each owner was said to be."""
        chosen = zip(self.owner_names, (self.cleaned_data[field.name] for field in self.owners), strict=True)
        return {name: user_id for name, user_id in chosen if user_id}

    def _suggest_time(self) -> None:
        """Nothing is chosen for the user unless they, or the file's name, have said it."""
        if self.draft.observed_at == self.draft.created_at:
            self.initial["taken"] = "now"
        elif known := self.draft.observed_at or time_in_name(self.draft.name):
            local = timezone.localtime(known)
            self.initial.update(
                taken="earlier", day=local.date(), clock=local.time() if local.time() != time.min else None
            )

    def _ask(self, question: Question) -> forms.BoundField:
        self.fields[question.option] = forms.ChoiceField(
            label=question.question,
            choices=list(question.choices.items()),
            initial=getattr(self.mapping, question.option),
            widget=forms.RadioSelect,
        )
        return self[question.option]
