"""Everything held on a person, to send to them: their record's whole history, and every place an erasure reaches."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import Model
from django.utils import timezone

from access.audit import audit
from access.installation import installation
from access.models import User
from access.policy import require_role
from access.roles import Role
from claims.models import Belief, Claim, Decision, Predicate, Source, Subject
from claims.reading import NOW, facts_at
from claims.resolution.types import ALWAYS, FOREVER, Standing
from erasure.desk.visible import visible_items
from erasure.models import Request
from erasure.reach import Choices, aim, decided, known_by, subjects_of, unresolved_scope
from gate.errors import Conflict
from gate.personal_data import Custom, Item, Personal, Place
from gate.screen import current_screen
from handoff.record.labels import Labels
from ui.dates import day, moment

Row = dict[str, Any]
Entry = Claim | Decision | Belief
_TOLD: dict[type[Model], list[str]] = {
    Subject: ["key", "created_at"],
    Request: ["kind", "state", "received_on", "name", "email", "phone", "reason", "identity_check"],
    Session: [],  # It belongs to a colleague's sign-in.
}
_STANDINGS = {Standing.ASSERTED: "held", Standing.OUTRANKED: "held by a less credible source"}


def export_of(*, request: Request, by: User, with_shared: bool = False) -> dict[str, Any]:
    """`request` says who the person is, and need not be saved.

    An identifier that may be someone else's is searched for only `with_shared`.
    """
    require_role(by, Role.PRIVACY)
    screen, subjects = current_screen(), subjects_of(request)
    if not request.is_about_person or request.approved_at or not screen.subjects.isdisjoint(subjects):
        raise Conflict("Only a person who is not blocked can be exported. Lift a restriction first.")
    identifiers = known_by(request, subjects)
    choices = Choices({known.id: False for known in identifiers} if with_shared else {})
    target, _ = aim(request, subjects, decided(identifiers, choices))
    found = [(place, _with_rows(place, items)) for place, items in visible_items(target)]
    entries = [item.id for _, items in found for item in items if isinstance(item.id, Entry)]
    words = _Words(entries, subjects)
    sections: dict[str, list[Row]] = {
        "Known by": [
            {"kind": known.kind, "value": known.shown, "searched_for_elsewhere": not known.term(choices).kept}
            for known in identifiers
            if not screen.mentions(known.shown, request.about_id)
        ],
        "What holds today": [
            {"field": words.fields[fact.predicate_id].label, "value": words.labels.text(fact)}
            | {"status": _standing(fact.standing)}
            for fact in facts_at(subjects)
        ],
    }
    for place, items in found:
        sections.setdefault(place.label, []).extend(row for item in items for row in words.rows(item))
    for label, rows in sections.items():
        if textless := rows.count({}):
            sections[label] = [*filter(None, rows), {"entries_without_a_text_of_their_own": textless}]
    sections["Copies elsewhere"] = [{"text": screen.redact(line)} for line in unresolved_scope(target)]
    saved = None if request._state.adding else request.id
    audit("person.exported", by=by, subject_id=request.subject_id, request=saved)
    return {
        "type": "access export",
        "organisation": installation().organisation,
        "made_at": timezone.now(),
        "sections": [{"title": title, "rows": rows} for title, rows in sections.items() if rows],
    }


def tables_of(export: dict[str, Any]) -> Iterator[tuple[str, list[tuple[list[str], list[list[Any]]]]]]:
    """Each section's title with its tables: one for each shape of row, without the columns that are empty."""
    for section in export["sections"]:
        shapes: dict[tuple[str, ...], list[Row]] = {}
        for row in section["rows"]:
            shapes.setdefault(tuple(row), []).append(row)
        tables = []
        for shape, rows in shapes.items():
            names = [name for name in shape if any(row[name] not in (None, "") for row in rows)]
            headings = [name.replace("_", " ").capitalize() for name in names]
            tables.append((headings, [[_cell(row[name]) for name in names] for row in rows]))
        yield section["title"], tables


class _Words:
    """Turns rows into plain words, without whatever other requests block."""

    def __init__(self, entries: list[Entry], subjects: frozenset[int]) -> None:
        self.screen = current_screen()
        self.fields = Predicate.objects.in_bulk()
        self.sources = Source.objects.in_bulk()
        self.labels = Labels(self.fields, NOW, entries, {entry.subject_id for entry in entries} | subjects)
        self.taken_back = {id for entry in entries if isinstance(entry, Decision) for id in entry.targets}

    def rows(self, item: Item) -> Iterator[Row]:
        if isinstance(entry := item.id, Entry):
            behind = entry.claims if isinstance(entry, Belief) else [entry.id]
            if not self.screen.shows_value(entry.subject_id, entry.predicate_id, entry.fact, entry.value, behind):
                return
            row = self._of_entry(entry)
        elif isinstance(item.id, Model):
            row = _columns(item.id)
        else:
            row = {"text": item.text} if item.text else {}
        yield self._screened(row, item.subject_id)

    def _of_entry(self, entry: Entry) -> Row:
        row = {
            "record": self.labels.names.get(entry.subject_id, ""),
            "field": self.fields[entry.predicate_id].label,
            "value": self.labels.text(entry) if entry.fact else "",
            "true_from": _finite(entry.valid_from),
            "true_until": _finite(entry.valid_to),
        }
        if isinstance(entry, Belief):
            known = {"known_from": entry.known_from, "known_until": _finite(entry.known_to)}
            return row | {"status": _standing(entry.standing)} | known
        if isinstance(entry, Decision):
            row |= {"decision": entry.action}
        else:
            source = self.sources[entry.source_id].name
            row |= {"source": source, "source_record": entry.record, "seen_at": entry.observed_at}
        retracted = True if entry.id in self.taken_back else None
        return row | {"recorded_at": entry.recorded_at, "reason": entry.reason, "taken_back": retracted}

    def _screened(self, value: Any, subject_id: int | None) -> Any:
        if isinstance(value, dict):
            return {self._screened(key, subject_id): self._screened(one, subject_id) for key, one in value.items()}
        if isinstance(value, list):
            return [self._screened(member, subject_id) for member in value]
        return self.screen.redact(value, subject_id) if isinstance(value, str) else value


def _with_rows(place: Place, items: list[Item]) -> list[Item]:
    """A row that belongs to the person is given whole. Of one that only names them, the text that does."""
    tables = [place.table] if isinstance(place, Personal) else place.tables if isinstance(place, Custom) else []
    own = [item.id for item in items if not item.text and not isinstance(item.id, Model)]
    if not own or len(tables) != 1 or isinstance(tables[0], str):
        return items
    rows = tables[0]._base_manager.filter(pk__in=own).order_by("pk")
    subject = getattr(place, "subject", None) or ""
    rest = (item for item in items if item.text or isinstance(item.id, Model))
    return [*(Item(row, getattr(row, subject, None)) for row in rows), *rest]


def _columns(row: Model) -> Row:
    """Its texts and times. Ids, hashes and vectors tell a reader nothing."""
    readable = ("TextField", "CharField", "DateField", "DateTimeField", "JSONField")
    fields = [field for field in row._meta.concrete_fields if field.get_internal_type() in readable]
    names = _TOLD.get(type(row), [field.name for field in fields if not field.primary_key])
    values = {name: _finite(getattr(row, name)) for name in names}
    return values if any(str(value or "").strip() for value in values.values()) else {}


def _standing(standing: int) -> str:
    return _STANDINGS.get(Standing(standing), Standing(standing).name.lower())


def _finite(value: Any) -> Any:
    return None if value in (ALWAYS, FOREVER) else value


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        return moment(value) if isinstance(value, datetime) else day(value)
    return "" if value is None else str(value)
