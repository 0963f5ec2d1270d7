"""Taking in a request from someone who gave a name, an address or a number: which record is theirs?"""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from django.db import transaction

from access.installation import installation
from access.models import User
from access.policy import require_role
from claims.built_in import BuiltIn
from claims.identifiers import others_known_by
from claims.keys import referenced_id
from claims.models import PERSON, Subject
from claims.reading import facts_at, names_of
from claims.values import ValueType, parse_value
from erasure.desk.casework import record_identity_check
from erasure.models import Request
from erasure.requests import FILERS, file_erasure
from gate.errors import Refused
from gate.screen import current_screen
from gate.terms import Search, Term

MOST_CANDIDATES = 50


class Card(NamedTuple):
    """Enough of a record to tell it from a namesake's."""

    id: int
    name: str
    details: str


def candidates(*, by: User, name: str = "", email: str = "", phone: str = "") -> list[Card]:
    """The people who are, or ever were, known by any of these."""
    require_role(by, *FILERS)
    given = [("name", ValueType.TEXT, name), ("email", ValueType.EMAIL, email), ("phone", ValueType.PHONE, phone)]
    terms = tuple(
        Term(kind, parse_value(type, text, region=installation().phone_region).fact)
        for kind, type, text in given
        if any(map(str.isalnum, text))
    )
    matches = others_known_by(Search(terms), ())
    people = Subject.objects.filter(id__in={id for ids in matches.values() for id in ids}, kind=PERSON)
    heads = set(people.filter(merged_into=None).values_list("id", flat=True)) - current_screen().subjects
    if len(heads) > MOST_CANDIDATES:
        raise Refused(f"More than {MOST_CANDIDATES} people match. Give a full name, or only their e-mail address.")
    # Whoever matches on most counts comes first.
    return sorted(cards_of(heads), key=lambda card: (-sum(card.id in ids for ids in matches.values()), card.name))


def cards_of(head_ids: Collection[int]) -> list[Card]:
    """Blocked records are left out."""
    facts = facts_at(head_ids, predicates=[BuiltIn.TITLE, BuiltIn.WORKS_AT, BuiltIn.EMAIL, BuiltIn.PHONE])
    names = names_of({*head_ids, *filter(None, (referenced_id(fact.fact) for fact in facts))})
    details: dict[int, list[str]] = {id: [] for id in head_ids}
    for fact in facts:
        details[fact.subject_id].append(names.get(referenced_id(fact.fact) or 0, fact.value))
    redact = current_screen().redact
    return [Card(id, redact(names[id], id), " · ".join(details[id])) for id in head_ids if id in names]


@transaction.atomic
def take_in(
    *,
    by: User,
    kind: str,
    received_on: date,
    subject: int | None = None,
    name: str = "",
    email: str = "",
    phone: str = "",
    reason: str = "",
    identity_check: str = "",
) -> Request:
    request = file_erasure(
        by=by, kind=kind, subject=subject, name=name, email=email, phone=phone, received_on=received_on, reason=reason
    )
    if subject is None and request.about_id and request.about_id not in current_screen().subjects:
        raise Refused("That e-mail address belongs to one person's record. Choose that record, or leave it out.")
    if identity_check:
        record_identity_check(request_id=request.id, by=by, identity_check=identity_check)
    return request
