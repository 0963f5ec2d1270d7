"""Brings a database that is behind the ledger up to date: after a crash, and after a restore of any kind.

Everything is found again by keyed hash. The purge, scrub and verification then run as they did the first time.
Each kind of event is replayed by the function `<kind>_again`.
"""

import uuid
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from django.utils import timezone

from access.audit import audit
from access.models import User
from claims.forgetting import stated_values
from claims.models import Predicate, Subject
from erasure import events
from erasure.blocks import drop_tombstones, end_restriction, put_block
from erasure.models import VALUE, Request
from erasure.reach import Choices, Known, aim, known_by, target_of
from erasure.recovery import fingerprint, recover
from gate.keys import keyed_hash
from gate.ledger import Event
from gate.personal_data import Target, removable
from gate.screen import TermsLost, fact_id
from gate.terms import Search, Term
from gate.tombstones import Kind, bury

_BY_HASH = (
    "This erasure was replayed from the ledger. Identifiers that the database did not hold were known only by their "
    "keyed hashes. They were looked for in the stored text and files, but could not be sent to outside stores again."
)


def block_again(event: Event) -> None:
    data = event.data
    request = Request.objects.filter(id=event.request).first() or Request(id=event.request, kind=data["kind"])
    users = {events.user_id(user): user for user in User.objects.all()}
    if request._state.adding:
        request.received_on, request.due_on = (
            date.fromisoformat(data["received_on"]),
            date.fromisoformat(data["due_on"]),
        )
        request.filed_at, request.filed_by = datetime.fromisoformat(data["filed_at"]), users.get(data["filed_by"])
        request.held_at = event.at if data["held"] else None
    request.approved_at = datetime.fromisoformat(data["approved_at"])
    request.approved_by = request.approved_by or users.get(data["approved_by"])
    request.sole_officer, request.address_ids = data["sole_officer"], data["address_ids"]
    request.ledger_position, request.replayed_at = event.position, timezone.now()
    put_block(request, _target(request, data), data["tombstones"])
    audit("erasure.replayed", by=None, request=request.id, position=event.position)


def finish_again(event: Event) -> None:
    """This database was caught between the approval and the receipt. Its checks are void, and its key may be gone."""
    start_again(event.request)


def start_again(request_id: uuid.UUID) -> None:
    request = Request.objects.get(id=request_id)
    try:
        target = target_of(request)
    except TermsLost:
        target = _target(request, events.approval_of(request).data)
    request.replayed_at = timezone.now()
    put_block(request, target, {})


def bury_again(event: Event) -> None:
    bury(event.request, event.data["tombstones"])
    touched = _subjects_among(event.data["keys"])
    Subject.objects.filter(id__in=touched).update(touched_by_erasure=True)


def hold_again(event: Event) -> None:
    Request.objects.filter(id=event.request).update(held_at=event.at)


def release_again(event: Event) -> None:
    Request.objects.filter(id=event.request).update(held_at=None, released_at=event.at)


def unrestrict_again(event: Event) -> None:
    end_restriction(Request.objects.get(id=event.request), event.at)


def lift_again(event: Event) -> None:
    drop_tombstones(Request.objects.get(id=event.request), event.at)


def _target(request: Request, data: dict[str, Any]) -> Target:
    subjects = _subjects_among(data["keys"])
    if request.is_about_person:
        request.about_id = request.about_id or min(subjects, default=None)
        return aim(request, subjects, _search(request, subjects, data))[0]
    if request.kind == VALUE:
        _find_value(request, subjects, data["tombstones"].get(Kind.FACT, []))
    else:
        references = removable(request.kind).references()
        same = (id for id, reference in references if keyed_hash(request.kind, reference) == data["thing"])
        request.about_id = next(same, request.about_id)
    return aim(request, frozenset(), Search())[0]


def _subjects_among(key_hashes: list[str]) -> frozenset[int]:
    wanted = set(key_hashes)
    subjects = Subject.objects.values_list("id", "key").iterator() if wanted else ()
    return frozenset(id for id, key in subjects if keyed_hash(Kind.KEY, key) in wanted)


def _search(request: Request, subjects: frozenset[int], data: dict[str, Any]) -> Search:
    decisions = {one["hash"]: one for one in data["terms"]}

    def hash_of(known: Known) -> str:
        return fingerprint(Term(known.kind, known.text))["hash"]

    def term(known: Known) -> Term:
        default = known.term(Choices())
        if (decision := decisions.get(hash_of(known))) is None:
            return default
        return replace(default, kept=decision["kept"], ambiguous=decision["ambiguous"] or known.is_shared)

    identifiers = known_by(request, subjects)
    present = set(map(hash_of, identifiers))
    missing = [one for hash, one in decisions.items() if hash not in present and not one["kept"]]
    if recovered := recover(missing):
        identifiers = known_by(request, subjects, recovered=recovered)
    if {one["hash"] for one in missing} - set(map(hash_of, identifiers)) and _BY_HASH not in request.unresolved:
        request.unresolved.append(_BY_HASH)
    return Search(tuple(map(term, identifiers)), frozenset(data["kept_texts"]))


def _find_value(request: Request, subjects: frozenset[int], buried: list[str]) -> None:
    for subject_id in subjects:
        for predicate_id in Predicate.objects.values_list("id", flat=True):
            for fact, text in stated_values(subject_id, predicate_id):
                if keyed_hash(Kind.FACT, text) in buried:
                    request.about_id, request.predicate_id, request.fact_id = subject_id, predicate_id, fact_id(fact)
