"""What an agent does with a promise, a goal or a risk. Closing one is an End, whose reason says how it closed."""

from django import forms

from claims.built_in import BuiltIn
from claims.decisions import end_fact
from claims.predicates import value_reader
from claims.promises import MAX_OWNER_LENGTH, Promise, read_promise
from claims.values import MAX_VALUE_LENGTH, Value
from gate.errors import Refused
from handoff.record.operations import Act, Operation
from handoff.record.stating import state_fact
from ui.forms import DayField


class Noted(Operation):
    heading = "Add a {field}"
    lead = "It is recorded under your name, and holds from now."
    done = "Added."
    button = "Add"

    def questions(self) -> dict[str, forms.Field]:
        return {"what": forms.CharField(max_length=MAX_VALUE_LENGTH, widget=forms.Textarea({"rows": 2}))}

    def apply(self, act: Act) -> None:
        self.state(act, self.worded())

    def worded(self) -> Value:
        parts = {name: self.cleaned_data[name] for name in Promise._fields if name in self.cleaned_data}
        return value_reader(self.target.predicate)(Promise(**parts).text)

    def state(self, act: Act, value: Value) -> None:
        # Dated, so that it counts even if the same words were closed before.
        state_fact(value=value, since=act.now, **self.where(act))


class Promised(Noted):
    def questions(self) -> dict[str, forms.Field]:
        return super().questions() | {
            "owner": forms.CharField(max_length=MAX_OWNER_LENGTH, required=False),
            "due": DayField(required=False),
        }


class Closed(Operation):
    heading = "{field}: {value}"
    lead = "It leaves the open list, and stays in the history."
    outcome: str

    def apply(self, act: Act) -> None:
        about = self.about(act)
        about["reason"] = f"{self.outcome} {about['reason']}".strip()
        end_fact(at=act.now, **about)


class Kept(Closed):
    outcome, done, button = "Kept.", "The promise is kept.", "It was kept"


class Reached(Closed):
    outcome, done, button = "Reached.", "The goal is reached.", "It was reached"


class Passed(Closed):
    outcome, done, button = "Passed.", "The risk has passed.", "It has passed"


class Dropped(Closed):
    outcome, done, button = "Dropped.", "Dropped.", "Drop it"


class Moved(Promised, Closed):
    heading = "Move or reword a promise"
    lead = "The promise as it stands ends now and stays in the history. This one takes its place."
    outcome, done, button = "Moved.", "The promise is moved.", "Move it"

    def questions(self) -> dict[str, forms.Field]:
        self.initial = read_promise(self.target.value.text)._asdict()
        return super().questions()

    def apply(self, act: Act) -> None:
        value = self.worded()
        if value.fact == self.target.value.fact:
            raise Refused("That is the promise as it stands. Change its date, its owner or its words.")
        Closed.apply(self, act)
        self.state(act, value)


OPERATIONS: dict[tuple[int, str], type[Operation]] = {
    (BuiltIn.PROMISE, "add"): Promised,
    (BuiltIn.PROMISE, "close"): Kept,
    (BuiltIn.PROMISE, "move"): Moved,
    (BuiltIn.PROMISE, "drop"): Dropped,
    (BuiltIn.GOAL, "add"): Noted,
    (BuiltIn.GOAL, "close"): Reached,
    (BuiltIn.GOAL, "drop"): Dropped,
    (BuiltIn.RISK, "add"): Noted,
    (BuiltIn.RISK, "close"): Passed,
}
