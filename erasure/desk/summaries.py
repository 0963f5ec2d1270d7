"""A request in the words that pages show. Whoever is blocked stays unnamed, here as everywhere."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models.functions import Coalesce

from claims.models import Predicate, Subject
from claims.reading import names_of
from erasure.desk import casework, deadlines
from erasure.models import PERSON, RESTRICTION, VALUE, Request, State
from gate.personal_data import removable
from gate.screen import current_screen

_KINDS = {PERSON: "Erasure", RESTRICTION: "Restriction"}
_STATUSES: dict[str, tuple[str, str]] = {
    State.ACCEPTED: ("waiting", "To approve"),
    State.BLOCKED: ("running", "Blocked"),
    State.PURGED: ("running", "Purged"),
    State.VERIFIED: ("ok", "Verified"),
    State.INCOMPLETE: ("failed", "Incomplete"),
    State.REJECTED: ("ended", "Rejected"),
    State.WITHDRAWN: ("retracted", "Withdrawn"),
    State.LIFTED: ("ended", "Lifted"),
}


@dataclass(frozen=True)
class Summary:
    request: Request
    about: str
    record_id: int | None  # the record that may be opened
    is_hidden: bool  # The request's form is not shown either.

    @property
    def kind(self) -> str:
        return _KINDS.get(self.request.kind, "Removal")

    @property
    def status(self) -> tuple[str, str]:
        """A badge's tone and word."""
        if deadlines.is_restricted(self.request):
            return "suppressed", "Restricted"
        if self.request.held_at and self.request.state != State.ACCEPTED and deadlines.is_unfinished(self.request):
            return "warning", "On hold"
        return _STATUSES[self.request.state]

    @property
    def days_left(self) -> int | None:
        return deadlines.days_left(self.request)

    @property
    def warning(self) -> tuple[str, str] | None:
        if (left := self.days_left) is None or left > deadlines.WARNING_DAYS:
            return None
        days = f"{abs(left)} day{'s' * (abs(left) != 1)}"
        return ("failed", f"{days} overdue") if left < 0 else ("warning", f"{days} left" if left else "Due today")

    @property
    def awaits_reply(self) -> bool:
        return casework.has_outcome(self.request) and not casework.is_answered(self.request)


def summaries_of(requests: Collection[Request]) -> list[Summary]:
    screen = current_screen()
    subjects = Subject.objects.filter(id__in=[request.subject_id for request in requests if request.subject_id])
    heads = dict(subjects.values_list("id", Coalesce("merged_into_id", "id")))
    names = names_of(set(heads.values()))
    fields = dict(Predicate.objects.values_list("id", "label"))
    summaries = []
    for request in requests:
        head = heads.get(request.subject_id or 0, 0)
        hidden = head in screen.subjects or (request.approved_at is not None and request.state != State.LIFTED)
        if request.kind == VALUE:
            about = f"A value of “{fields.get(request.predicate_id or 0, 'a field')}”"
            about += f" in {names[head]}" if head in names else ""
        elif not request.is_about_person:
            about = f"{removable(request.kind).label} {request.about_id}"
        elif hidden:
            about = "An erased person" if request.state == State.VERIFIED else "A blocked person"
        else:
            about = names.get(head) or request.name or request.email or request.phone or "An erased person"
        summaries.append(Summary(request, screen.redact(about, head), head if head in names else None, hidden))
    return summaries


def summary_of(request: Request) -> Summary:
    return summaries_of([request])[0]
