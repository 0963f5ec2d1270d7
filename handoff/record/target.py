"""What an operation is aimed at, read from its address."""

from dataclasses import dataclass
from datetime import datetime

from django.http import HttpRequest

from claims.evidence.entries import Entry, entries_by_id
from claims.evidence.periods import Bounds, periods_within
from claims.keys import reference_to, referenced_id
from claims.models import Predicate, Subject
from claims.public_ids import stored_id
from claims.reading import NOW, Fact, Moment
from claims.resolution import REMOVED, Standing
from claims.subjects import find_subject, group_ids
from claims.values import Value
from gate.errors import NotFound, Refused
from handoff.moment import instant_in, true_at
from handoff.record.labels import Labels

_MOST_ENTRIES = 10


@dataclass(frozen=True)
class Target:
    subject: Subject
    predicate: Predicate
    moment: Moment
    at: datetime
    entries: list[Entry]  # the first names the value
    labels: Labels
    period: Fact | None  # in which that value stands at `at`
    seen_at: datetime | None

    @property
    def text(self) -> str:
        return self.labels.text(self.entries[0]) if self.entries else ""

    @property
    def value(self) -> Value:
        entry = self.entries[0] if self.entries else None
        if entry is None or not entry.value or not entry.fact or entry.fact.startswith(REMOVED):
            raise Refused("This needs a value to act on. Choose one on the record's page.")
        return Value(entry.value, entry.value if self.predicate.is_reference else entry.fact)


def target_of(request: HttpRequest, subject: Subject, moment: Moment) -> Target:
    if moment.known_at:
        raise Refused("What was known earlier cannot be changed. Go back to today first.")
    predicate = field_numbered(request.GET.get("field", ""))
    entries, at = entries_named(request, subject, predicate, None), true_at(moment, subject)
    fact = believed_as(entries[0], None) if entries else None
    periods = fact and periods_within(
        subject.id, None, Bounds.holding(at), most=1, predicates=[predicate.id], standings=list(Standing), fact=fact
    )
    labels = Labels({predicate.id: predicate}, NOW, entries, [subject.id])
    seen_at = instant_in(request, "seen_at", "The page's time")
    return Target(subject, predicate, moment, at, entries, labels, periods[0] if periods else None, seen_at)


def field_numbered(number: str | int) -> Predicate:
    text = str(number)
    if predicate := text.isdecimal() and len(text) < 6 and Predicate.objects.filter(id=int(text)).first():
        return predicate
    raise NotFound("There is no such field.")


def entries_named(
    request: HttpRequest, subject: Subject, predicate: Predicate, known_at: datetime | None
) -> list[Entry]:
    ids = [stored_id(public) for public in request.GET.getlist("entry")[:_MOST_ENTRIES]]
    found = entries_by_id(group_ids(subject, known_at), known_at, ids)
    if any(entry_id not in found or found[entry_id].predicate_id != predicate.id for entry_id in ids):
        raise NotFound("There is nothing with that id.")
    return [found[entry_id] for entry_id in ids]


def believed_as(entry: Entry, known_at: datetime | None) -> str | None:
    """An entry's fact as beliefs hold it, where a reference follows merges."""
    other = referenced_id(entry.fact)
    return reference_to(find_subject(other, known_at=known_at).id) if other else entry.fact
