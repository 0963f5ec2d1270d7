"""What an officer reads before approving."""

from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from django.utils import timezone

from access.audit import audit
from access.models import User
from access.roles import Role
from claims.identifiers import whole_groups
from claims.models import Claim, Decision, Predicate, Subject
from claims.reading import NOW
from claims.resolution.types import REMOVED
from erasure import hooks
from erasure.desk.intake import Card, cards_of
from erasure.desk.visible import visible_items
from erasure.models import RESTRICTION, VALUE, Request, State
from erasure.reach import Choices, Known, Reach, aim, decided, preview_reach, subjects_of
from gate.errors import Conflict
from gate.personal_data import removable
from gate.screen import current_screen, fact_id
from gate.terms import REDACTED, Search
from handoff.record.labels import Labels

MOST_PASSAGES = 300
_AROUND = 140  # characters on each side of a match
_KINDS = {"key": "Key", "email": "E-mail", "phone": "Phone", "name": "Name"}


class ShownIdentifier(NamedTuple):
    known: Known
    kind: str
    text: str
    others: list[Card]


class ShownPassage(NamedTuple):
    id: str
    place: str
    record: str
    excerpt: str
    identifiers: tuple[str, ...]


class StoredValue(NamedTuple):
    fact: str
    text: str


@dataclass(frozen=True)
class Review:
    identifiers: list[ShownIdentifier]
    counts: dict[str, int]
    passages: list[ShownPassage]
    passages_not_shown: int
    retained: list[hooks.RetainedCopy]
    unresolved: list[str]
    has_unlinked_match: bool  # A request filed by name alone does not erase the record of that name.


def review_of(*, request: Request, by: User, choices: Choices) -> Review:
    if request.state != State.ACCEPTED:
        raise Conflict(f"Its reach is shown only before a decision, and the request is {request.state}.")
    reach = preview_reach(request=request, by=by, choices=choices)
    identifiers, passages = _identifiers(request, reach.identifiers), _passages(request, reach)
    audit("erasure.reviewed", by=by, subject_id=request.subject_id, request=request.id)
    return Review(
        identifiers=identifiers,
        counts={label: len(items) for label, items in reach.places.items()},
        passages=passages,
        passages_not_shown=len(reach.passages) - len(passages),
        retained=[] if request.kind == RESTRICTION else _retained(request),
        unresolved=[current_screen().redact(line) for line in reach.unresolved],
        has_unlinked_match=not request.about_id and any(one.others for one in identifiers),
    )


def other_approvers(request: Request, user: User) -> list[User] | None:
    """For the officer who filed it, the colleagues who could approve. None where the two-person rule is met."""
    if request.filed_by_id != user.id or request.kind == RESTRICTION:
        return None
    return list(User.objects.current(Role.PRIVACY).exclude(id=user.id).order_by("username"))


def stored_values(subject_id: int, predicate: Predicate) -> dict[str, StoredValue]:
    """Each value that a field ever held and the gate shows, by its keyed hash."""
    screen = current_screen()
    slot = {"subject_id__in": whole_groups([subject_id]), "predicate": predicate, "value__isnull": False}
    stored: list[Claim | Decision] = [*Claim.objects.filter(**slot), *Decision.objects.filter(**slot)]
    entries = {
        entry.fact: entry
        for entry in stored
        if entry.fact
        and not entry.fact.startswith(REMOVED)
        and screen.shows_value(entry.subject_id, predicate.id, entry.fact, entry.value, [entry.id])
    }
    labels = Labels({predicate.id: predicate}, NOW, entries.values())
    return {fact_id(fact): StoredValue(fact, labels.text(entry)) for fact, entry in entries.items()}


def thing_shown(kind: str, thing_id: int) -> str:
    """Empty where it is blocked or gone."""
    thing, screen = removable(kind), current_screen()
    if screen.hides(kind, thing_id) or not thing.remains(thing_id):
        return ""
    return screen.redact(thing.describe(thing_id))


def what_goes(request: Request) -> str:
    """The value or the thing that a removal is about, while it can still be shown."""
    if request.is_about_person or request.approved_at or not request.about_id:
        return ""
    if request.kind != VALUE:
        return thing_shown(request.kind, request.about_id)
    values = stored_values(request.about_id, Predicate.objects.get(id=request.predicate_id or 0))
    return values[request.fact_id].text if request.fact_id in values else ""


def _identifiers(request: Request, identifiers: list[Known]) -> list[ShownIdentifier]:
    screen = current_screen()
    is_blocked = not screen.subjects.isdisjoint(subjects_of(request))  # as under a restriction
    sharing = Subject.objects.filter(id__in={id for known in identifiers for id in known.shared_with}, merged_into=None)
    cards = cards_of(list(sharing.values_list("id", flat=True)))
    return [
        ShownIdentifier(
            known,
            _KINDS[known.kind],
            "Hidden while they are blocked" if is_blocked else screen.redact(known.shown, request.about_id),
            [card for card in cards if card.id in known.shared_with],
        )
        for known in identifiers
    ]


def _passages(request: Request, reach: Reach) -> list[ShownPassage]:
    screen, passages = current_screen(), reach.passages
    widest = decided(reach.identifiers, Choices({known.id: False for known in reach.identifiers}))
    if passages and not screen.is_clear:
        target, _ = aim(request, subjects_of(request), widest)
        visible = {item.text for _, items in visible_items(target) for item in items}
        passages = [passage for passage in passages if passage.text in visible]
    passages = passages[:MOST_PASSAGES]
    names = {card.id: card.name for card in cards_of({one.subject_id for one in passages if one.subject_id})}
    return [
        ShownPassage(id, place, names.get(subject_id or 0, ""), _excerpt(screen.redact(text), widest), identifiers)
        for id, place, subject_id, text, identifiers in passages
    ]


def _excerpt(text: str, search: Search) -> str:
    first = max(search.redact(text).find(REDACTED), 0)
    start, end = max(first - _AROUND, 0), first + _AROUND
    return f"{'…' * (start > 0)}{text[start:end]}{'…' * (end < len(text))}"


def _retained(request: Request) -> list[hooks.RetainedCopy]:
    as_if_done = copy(request)
    as_if_done.approved_at = as_if_done.purged_at = as_if_done.scrubbed_at = as_if_done.verified_at = timezone.now()
    return [kept for copies in hooks.retained_copies for kept in copies(as_if_done)]
