"""What an agent can do about a fact: one form for each, in their words, and the store's call behind it."""

from datetime import datetime, time
from typing import Any, NamedTuple

from django import forms
from django.utils import timezone

from access.models import User
from claims import decisions
from claims.intake import MAX_REASON_LENGTH
from claims.retraction import retract_claim, retract_decision
from gate.errors import Refused
from handoff.record.inputs import ValueField, ValuesForm
from handoff.record.reasons import quoted
from handoff.record.stating import next_change, state_fact, use_value
from handoff.record.target import Target
from ui.dates import local_date
from ui.forms import DayField


class Act(NamedTuple):
    now: datetime
    by: User


class Operation(ValuesForm):
    """`heading` may name the {field} and the {value}. `done` is fixed wording, since messages are stored."""

    heading: str
    lead: str
    done: str
    button = "Confirm"

    def __init__(self, target: Target, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.target = target
        self.start = target.period.valid_from if target.period else None
        self.fields |= self.questions()
        self.fields["reason"] = forms.CharField(
            label="Why, in your own words",
            required=False,
            max_length=MAX_REASON_LENGTH,
            widget=forms.Textarea({"rows": 2}),
        )

    @property
    def title(self) -> str:
        return self.heading.format(field=self.target.predicate.label, value=quoted(self.target.text))

    def questions(self) -> dict[str, forms.Field]:
        return {}

    def apply(self, act: Act) -> None:
        raise NotImplementedError

    def who(self, act: Act) -> dict[str, Any]:
        return {"by": act.by, "reason": self.cleaned_data["reason"], "seen_at": self.target.seen_at}

    def where(self, act: Act) -> dict[str, Any]:
        return {"subject": self.target.subject.key, "predicate": self.target.predicate, **self.who(act)}

    def about(self, act: Act) -> dict[str, Any]:
        """The arguments of a decision about the target's value."""
        return {**self.where(act), "value": self.target.value}

    def value(self, act: Act) -> Any:
        return self.stored("value", by=act.by, employer=self.target.subject)

    def instant(self, name: str, *meant: datetime | None) -> datetime | None:
        """A day is its midnight, unless one of the `meant` times falls on it.

        So "today" is now, which lies after a value first seen this morning, and a period's own day is its very start.
        """
        day = self.cleaned_data[name]
        exact = next((instant for instant in meant if instant and local_date(instant) == day), None)
        return day and (exact or datetime.combine(day, time.min, timezone.get_current_timezone()))

    def day_field(self, label: str, **options: Any) -> DayField:
        return DayField(label=label, **{"initial": local_date(self.target.at), **options})


class Add(Operation):
    heading = "Add to {field}"
    lead = "It is recorded under your name, with the team as its source."
    done = "Added."
    button = "Add"

    def questions(self) -> dict[str, forms.Field]:
        return {
            "value": ValueField(self.target.predicate),
            "since": DayField(label="True since", required=False, help_text="Leave it empty if you do not know."),
            "until": DayField(label="True until", required=False),
        }

    def apply(self, act: Act) -> None:
        since, until = self.instant("since", act.now), self.instant("until", act.now)
        state_fact(value=self.value(act), since=since, until=until, **self.where(act))


class Changed(Operation):
    heading = "{field} changed"
    lead = "The old value was right in its time, and stays in the history."
    done = "The change is recorded."

    def questions(self) -> dict[str, forms.Field]:
        return {"value": ValueField(self.target.predicate, label="Changed to"), "since": self.day_field("Changed on")}

    def apply(self, act: Act) -> None:
        target, value, since = self.target, self.value(act), self.instant("since", act.now, self.start)
        if target.entries and value.fact == target.value.fact:
            raise Refused("That is the value it already has.")
        if target.predicate.many:
            decisions.end_fact(at=since, **self.about(act))
        state_fact(value=value, since=since, also_at=target.moment.at or act.now, **self.where(act))


class Ended(Operation):
    heading = "{field}: {value} stopped being true"
    lead = "It was right until then, and nothing took its place."
    done = "The end is recorded."

    def questions(self) -> dict[str, forms.Field]:
        return {"at": self.day_field("Stopped on")}

    def apply(self, act: Act) -> None:
        decisions.end_fact(at=self.instant("at", act.now), **self.about(act))


class Suppressed(Operation):
    heading = "{field}: {value} is wrong, keep it down"
    lead = "It stays hidden, whichever source sends it and however often, until someone lifts this."
    done = "That value is now kept down."

    def questions(self) -> dict[str, forms.Field]:
        return {
            "since": self.day_field("Wrong since when?", required=False, help_text="Empty it if it was never true."),
            "value": ValueField(self.target.predicate, label="What is right?", required=False),
        }

    def apply(self, act: Act) -> None:
        since = self.instant("since", self.start, act.now)
        decisions.suppress_fact(since=since, right_value=self.value(act), **self.about(act))


class Lifted(Operation):
    heading = "{field}: stop keeping {value} down"
    lead = "What sources said about it counts again."
    done = "The suppression is lifted."

    def apply(self, act: Act) -> None:
        decisions.lift_suppression(**self.about(act))


class Corrected(Operation):
    heading = "Correct {field} for a period"
    lead = "The record is wrong for that period. What was known before today stays readable."
    done = "The period is corrected."

    def questions(self) -> dict[str, forms.Field]:
        target = self.target
        self.end = next_change(target.subject, target.predicate, target.at, target.period and target.period.fact)
        return {
            "value": ValueField(
                target.predicate, label="What is right?", required=False, help_text="Leave it empty for no value."
            ),
            "since": self.day_field("From", initial=local_date(self.start or target.at)),
            "until": self.day_field(
                "Until",
                initial=self.end and local_date(self.end),
                required=False,
                help_text="This is the next known change." if self.end else "No later change is known.",
            ),
        }

    def apply(self, act: Act) -> None:
        target = self.target
        decisions.correct_period(
            value=self.value(act),
            valid_from=self.instant("since", self.start, act.now),
            valid_to=self.instant("until", self.end, act.now),
            replaces=target.value if target.predicate.many and target.entries else None,
            **self.where(act),
        )


class Settled(Operation):
    heading = "{field}: {value} is right"
    lead = "The rival values are set aside. Repeats do not bring them back, but news does."
    done = "Settled."

    def apply(self, act: Act) -> None:
        decisions.settle_contest(at=self.target.moment.at, **self.about(act))


class Used(Operation):
    heading = "{field}: use {value} after all"
    lead = "A source keeps sending it, and may be right."
    done = "That value is now in use."

    def apply(self, act: Act) -> None:
        use_value(at=self.target.moment.at or act.now, **self.about(act))


class Confirmed(Operation):
    heading = "{field}: {value} is still true"
    lead = "The team vouches for it as of today."
    done = "Confirmed as of today."

    def apply(self, act: Act) -> None:
        state_fact(since=None, **self.about(act))


class Retracted(Operation):
    heading = "Take back an entry about {field}"
    lead = "It was entered by mistake, and counts as if it had never been made. The history still shows it."
    done = "Taken back."
    button = "Take it back"

    def apply(self, act: Act) -> None:
        if not self.target.entries:
            raise Refused("This needs an entry to take back. Choose one on the field's page.")
        who = self.who(act)
        # The parts of one decision go together, and a decision goes before the claim that it rests on.
        parts = {(entry.recorded_at, entry.action): entry for entry in self.target.entries}
        for entry in sorted(parts.values(), reverse=True):
            if entry.is_claim:
                retract_claim(claim_id=entry.id, **who)
            else:
                retract_decision(decision_id=entry.id, **who)
            who["seen_at"] = None


OPERATIONS: dict[str, type[Operation]] = {
    "add": Add,
    "change": Changed,
    "end": Ended,
    "suppress": Suppressed,
    "lift": Lifted,
    "correct": Corrected,
    "settle": Settled,
    "use": Used,
    "confirm": Confirmed,
    "retract": Retracted,
}
