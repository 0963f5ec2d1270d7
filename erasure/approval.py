"""What a privacy officer decides. Each decision is committed by the ledger, while no write is under way."""

import uuid
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import User
from access.policy import require_role
from access.roles import Role
from claims import models as store
from claims.forgetting import stated_values
from claims.identifiers import own_records
from claims.models import Subject
from erasure import events
from erasure.blocks import drop_tombstones, end_restriction, put_block
from erasure.models import PERSON, RESTRICTION, VALUE, Request, State
from erasure.queueing import queue
from erasure.reach import Choices, Known, aim, decided, known_by, subjects_of, target_of
from erasure.recovery import fingerprint
from erasure.requests import file_erasure, locked_request, typed_text
from gate import ledger
from gate.errors import Conflict, Forbidden, Refused
from gate.keys import keyed_hash
from gate.personal_data import Belongings, Target, removable
from gate.screen import fact_id
from gate.terms import Search
from gate.tombstones import Kind, digests, phone_texts


def approve(*, request_id: uuid.UUID, by: User, identity_check: str = "", choices: Choices | None = None) -> Request:
    """Block everything in reach, at once, and have it purged. What is in doubt and undecided takes its default."""
    require_role(by, Role.PRIVACY)
    with ledger.exclusively():
        request = locked_request(request_id, State.ACCEPTED)
        if request.filed_by_id == by.id and request.kind != RESTRICTION:
            if User.objects.current(Role.PRIVACY).exclude(id=by.id).exists():
                raise Forbidden("You filed this request, so another privacy officer must approve it.")
            request.sole_officer = True
        needed = "the identity check: how the requester was identified" if request.kind == PERSON else ""
        identity_check = typed_text(identity_check or request.identity_check, required_as=needed)
        subjects = subjects_of(request)
        identifiers = known_by(request, subjects)
        if request.is_about_person and not identifiers:
            raise Conflict("This person has been erased under another request. Withdraw this one.")
        choices = choices or Choices()
        if not subjects and _people_passed_over(identifiers, choices):
            raise Conflict(
                "This request is linked to no record, but a person's record matches it and would stay. If it is "
                "theirs, withdraw this request and file one with their key. If not, decide each shared identifier."
            )
        target, belongings = aim(request, subjects, decided(identifiers, choices))
        request.identity_check, request.approved_by = target.search.redact(identity_check), by
        request.address_ids = [known.id for known in identifiers if known.kind == Kind.EMAIL and not known.wrong]
        tombstones = {} if request.kind == RESTRICTION else _tombstones(target, identifiers, belongings)
        data = _facts_of(request) | _aim_of(request, target) | {"tombstones": tombstones}
        event = ledger.append(events.BLOCK, request.id, data)
        request.approved_at, request.ledger_position = event.at, event.position
        put_block(request, target, tombstones)
        audit("erasure.approved", by=by, subject_id=request.subject_id, request=request.id)
        queue(request)
    return request


def restrict(*, by: User, subject: str | int, reason: str = "", choices: Choices | None = None) -> Request:
    """Block a person and delete nothing. It can be lifted, so one officer is enough."""
    require_role(by, Role.PRIVACY)
    with transaction.atomic():
        request = file_erasure(by=by, subject=subject, reason=reason, kind=RESTRICTION)
        return approve(request_id=request.id, by=by, choices=choices)


def lift_restriction(*, request_id: uuid.UUID, by: User, ground: str = "") -> Request:
    require_role(by, Role.PRIVACY)
    with ledger.exclusively():
        request = locked_request(request_id, State.BLOCKED)
        if request.kind != RESTRICTION:
            raise Conflict("An approved erasure cannot be undone.")
        request.ground, request.closed_by = typed_text(ground), by
        end_restriction(request, ledger.append(events.UNRESTRICT, request.id, {}).at)
        audit("erasure.restriction_lifted", by=by, subject_id=request.subject_id, request=request.id)
    return request


def lift_tombstones(*, request_id: uuid.UUID, by: User, ground: str = "") -> Request:
    """Let a person who has returned be stored again. Nothing that was erased comes back."""
    require_role(by, Role.PRIVACY)
    with ledger.exclusively():
        request = locked_request(request_id, State.VERIFIED)
        if request.tombstones_lifted_at:
            raise Conflict("Its tombstones are already lifted.")
        request.ground = typed_text(ground)
        drop_tombstones(request, ledger.append(events.LIFT, request.id, {}).at)
        audit("erasure.tombstones_lifted", by=by, request=request.id)
    return request


def hold(*, request_id: uuid.UUID, by: User, ground: str) -> Request:
    """Pause the purge and keep the block."""
    require_role(by, Role.PRIVACY)
    with ledger.exclusively():
        request = locked_request(request_id, State.ACCEPTED, State.BLOCKED, State.INCOMPLETE)
        if request.held_at or request.kind == RESTRICTION:
            raise Conflict("Nothing of this request is being deleted, so there is nothing to hold.")
        request.hold_ground = typed_text(ground, required_as="the ground of the hold")
        request.held_at = ledger.append(events.HOLD, request.id, {}).at
        request.save()
        audit("erasure.held", by=by, subject_id=request.subject_id, request=request.id)
    return request


def release(*, request_id: uuid.UUID, by: User) -> Request:
    """End a legal hold. The erasure goes on by itself."""
    require_role(by, Role.PRIVACY)
    with ledger.exclusively():
        request = locked_request(request_id)
        if not request.held_at:
            raise Conflict("This request is not on hold.")
        request.held_at, request.released_at = None, ledger.append(events.RELEASE, request.id, {}).at
        request.save()
        Request.objects.filter(checks__name="hold").update(retry_at=None)  # those that waited for it
        audit("erasure.released", by=by, subject_id=request.subject_id, request=request.id)
        queue(request)
    return request


def keep_name(*, request_id: uuid.UUID, by: User, identifier_id: str) -> Request:
    """For an erasure that cannot finish because a name is also a word that the product itself stores."""
    require_role(by, Role.PRIVACY)
    with ledger.exclusively():
        request = locked_request(request_id, State.INCOMPLETE)
        target = target_of(request)
        if not any(term.id == identifier_id and term.kind == "name" for term in target.search.sought):
            raise Refused("Only a name that is still being searched for can be kept.")
        terms = [replace(t, ambiguous=True, kept=True) if t.id == identifier_id else t for t in target.search.terms]
        target.search = Search(tuple(terms), target.search.kept_texts)
        approval = events.approval_of(request).data
        request.ledger_position = ledger.append(events.BLOCK, request.id, approval | _terms_of(target)).position
        put_block(request, target, {})
        audit("erasure.name_kept", by=by, request=request.id)
        queue(request)
    return request


def _people_passed_over(identifiers: list[Known], choices: Choices) -> bool:
    undecided = {id for known in identifiers if known.id not in choices.keep for id in known.shared_with}
    return Subject.objects.filter(id__in=undecided, kind=store.PERSON).exists()


def _tombstones(target: Target, identifiers: list[Known], belongings: list[Belongings]) -> dict[str, list[str]]:
    """A name is never buried, nor is anything that someone else goes on using."""
    shared = {known.id for known in identifiers if known.is_shared}
    texts: dict[str, set[str]] = {Kind.RECORD: own_records(target.subjects), Kind.FACT: set(_value_texts(target))}
    texts[Kind.KEY] = {term.text for term in target.search.terms if term.kind == Kind.KEY}
    theirs = [term for term in target.search.sought if term.id not in shared]
    texts[Kind.EMAIL] = {term.text for term in theirs if term.kind == Kind.EMAIL}
    texts[Kind.PHONE] = {text for term in theirs if term.kind == Kind.PHONE for text in phone_texts(term.text)}
    for one in belongings:
        for kind, more in one.tombstones.items():
            texts.setdefault(kind, set()).update(more)
    return digests(texts)


def _value_texts(target: Target) -> Iterable[str]:
    for subject_id, predicate_id, digest in target.facts:
        yield from (text for fact, text in stated_values(subject_id, predicate_id) if fact_id(fact) == digest)


def _facts_of(request: Request) -> dict[str, Any]:
    """Enough to rebuild the request in a database from before it was filed."""
    return {
        "kind": request.kind,
        "received_on": request.received_on.isoformat(),
        "due_on": request.due_on.isoformat(),
        "filed_at": request.filed_at.isoformat(),
        "approved_at": timezone.now().isoformat(),
        "filed_by": events.user_id(request.filed_by),
        "approved_by": events.user_id(request.approved_by),
        "sole_officer": request.sole_officer,
        "held": request.held_at is not None,
        "address_ids": request.address_ids,
    }


def _aim_of(request: Request, target: Target) -> dict[str, Any]:
    subject_ids = target.subjects | {subject_id for subject_id, _, _ in target.facts}
    keys = Subject.objects.filter(id__in=subject_ids).values_list("key", flat=True)
    data = _terms_of(target) | {"keys": sorted(keyed_hash(Kind.KEY, key) for key in keys)}
    if not request.is_about_person and request.kind != VALUE:
        if (reference := dict(removable(request.kind).references()).get(request.about_id or 0)) is None:
            raise Conflict("That has already been removed. Withdraw this request.")
        if removable(request.kind).is_busy(request.about_id or 0):
            raise Conflict("That is still under way. Approve its removal once it has finished or been discarded.")
        data["thing"] = keyed_hash(request.kind, reference)
    return data


def _terms_of(target: Target) -> dict[str, Any]:
    terms = [fingerprint(term) | {"ambiguous": term.ambiguous, "kept": term.kept} for term in target.search.terms]
    return {"terms": terms, "kept_texts": sorted(target.search.kept_texts)}
