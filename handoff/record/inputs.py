"""Form fields for a value of any type. Another record is picked by its name."""

from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from django import forms
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from access.models import User
from access.roles import Role
from claims.built_in import BuiltIn
from claims.models import PERSON, Predicate, Subject
from claims.predicates import value_reader
from claims.reading import NOW, facts_at
from claims.subjects import find_subject
from claims.values import MAX_VALUE_LENGTH, Value, ValueType
from gate.errors import Refused
from gate.keys import keyed_hash
from gate.screen import current_screen
from gate.spelling import fold_text
from handoff.portfolio.search import LONGEST_QUERY, search
from handoff.record.labels import Labels, by_predicate
from handoff.record.stating import create_record
from ui.forms import DateInput

_NEW = "new"
_MOST_CANDIDATES = 6
_TELLS_APART = (BuiltIn.PLAN, BuiltIn.DOMAIN, BuiltIn.TITLE, BuiltIn.WORKS_AT, BuiltIn.EMAIL)
_HINTS = {
    ValueType.MONEY: "Such as 120,000 or EUR 95,000.",
    ValueType.PERSON: "Type a name, then choose the person.",
    ValueType.ACCOUNT: "Type a name, then choose the account.",
}


class Newcomer(NamedTuple):
    """A record that is named in a form and does not exist yet."""

    kind: str
    name: Value


class SuggestingInput(forms.TextInput):
    """Offers values, and takes others too."""

    def __init__(self, suggestions: Iterable[str]) -> None:
        super().__init__()
        self.suggestions = suggestions

    def render(self, name: str, value: Any, attrs: dict[str, Any] | None = None, renderer: Any = None) -> SafeString:
        box = super().render(name, value, {**(attrs or {}), "list": f"{name}-offers"}, renderer)
        options = format_html_join("", '<option value="{}">', ((text,) for text in self.suggestions))
        return format_html('{}<datalist id="{}-offers">{}</datalist>', box, name, options)


class ValueField(forms.CharField):
    """Cleans to a `Value`, or None. A reference's is only the name that was typed: `ValuesForm` finds the record."""

    def __init__(self, predicate: Predicate, **options: Any) -> None:
        self.predicate = predicate
        options.setdefault("label", predicate.label)
        options["help_text"] = " ".join(filter(None, [options.get("help_text"), _HINTS.get(ValueType(predicate.type))]))
        super().__init__(max_length=MAX_VALUE_LENGTH, widget=_widget(predicate), **options)
        self.widget.attrs["autocomplete"] = "off"

    def clean(self, value: Any) -> Value | None:
        text = super().clean(value)
        read = value_reader(Predicate(type=ValueType.TEXT) if self.predicate.is_reference else self.predicate)
        try:
            return read(text) if text else None
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


def _widget(predicate: Predicate) -> forms.Widget:
    if listed := ["Yes", "No"] if predicate.type == ValueType.BOOLEAN else list(predicate.allowed):
        screen = current_screen()
        return forms.Select(choices=[("", ""), *((text, text) for text in listed if not screen.mentions(text))])
    if predicate.id == BuiltIn.OWNER:
        return SuggestingInput(sorted(map(str, User.objects.current(Role.AGENT))))
    if predicate.id == BuiltIn.NOTE:
        return forms.Textarea({"rows": 3})
    return DateInput() if predicate.type == ValueType.DATE else forms.TextInput()


class ValuesForm(forms.Form):
    """Cleaning adds a field of candidates for each name that was typed."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._candidates: dict[str, forms.BoundField] = {}

    @property
    def typed(self) -> list[forms.BoundField]:
        return [field for field in self if not field.name.endswith("_choice")]

    @property
    def choices(self) -> dict[str, forms.BoundField | None]:
        """For each field that names a record, its candidates if there are any yet."""
        naming = (
            name
            for name, field in self.fields.items()
            if isinstance(field, ValueField) and field.predicate.is_reference
        )
        return {name: self._candidates.get(name) for name in naming}

    def clean(self) -> None:
        for name in self.choices:
            if typed := self.cleaned_data.get(name):
                self._choose(name, cast(ValueField, self.fields[name]).predicate.type, typed)

    def stored(self, name: str, *, by: User, employer: Subject | None = None) -> Any:
        """A cleaned value for the store. A newcomer's record is created, at that employer if it is a person's."""
        value = self.cleaned_data[name]
        if not isinstance(value, Newcomer):
            return value
        fields = Predicate.objects.in_bulk([BuiltIn.NAME, BuiltIn.WORKS_AT])
        facts = {fields[BuiltIn.NAME]: value.name}
        if value.kind == PERSON and employer and employer.kind != PERSON:
            facts[fields[BuiltIn.WORKS_AT]] = Value(employer.key, employer.key)
        key = create_record(kind=value.kind, facts=facts, by=by).key
        return Value(key, key)

    def _choose(self, name: str, kind: str, typed: Value) -> None:
        found = records_named(typed.text, kind=kind, most=_MOST_CANDIDATES)
        options = {str(subject_id): text for subject_id, text in described(found).items()}
        options[_NEW] = f"Add “{typed.text}” as a new {kind}"
        same = [str(subject_id) for subject_id, text in found.items() if fold_text(text) == typed.fact]
        # A choice belongs to the name that it was made for.
        stamp = fingerprint(typed.fact)
        picked_for, _, picked = str(self.data.get(f"{name}_choice", "")).partition(":")
        chosen = picked if picked_for == stamp and picked in options else same[0] if len(same) == 1 else None
        self.data = {**dict(self.data.items()), f"{name}_choice": f"{stamp}:{chosen}"}
        self.fields[f"{name}_choice"] = forms.ChoiceField(
            label=f"Which {kind}?",
            choices=[(f"{stamp}:{option}", text) for option, text in options.items()],
            widget=forms.RadioSelect,
        )
        self._candidates[name] = self[f"{name}_choice"]
        if chosen is None:
            self.add_error(f"{name}_choice", "Choose one.")
        elif chosen == _NEW:
            self.cleaned_data[name] = Newcomer(kind, typed)
        else:
            key = find_subject(int(chosen)).key
            self.cleaned_data[name] = Value(key, key)


def records_named(text: str, *, kind: str, most: int) -> dict[int, str]:
    return {hit.id: hit.name for hit in search(text=text[:LONGEST_QUERY], kind=kind, limit=most).hits}


def fingerprint(text: str) -> str:
    return keyed_hash("form", text)[:16]


def described(names: dict[int, str]) -> dict[int, str]:
    """Each name, with enough of its record to tell namesakes apart."""
    facts = facts_at(names, predicates=_TELLS_APART) if names else []
    labels = Labels(Predicate.objects.in_bulk(_TELLS_APART), NOW, facts)

    def details(subject_id: int) -> list[str]:
        theirs = by_predicate(fact for fact in facts if fact.subject_id == subject_id)
        return [labels.answer(values[:2]) for values in theirs.values()]

    return {subject_id: " · ".join([name, *details(subject_id)]) for subject_id, name in names.items()}
