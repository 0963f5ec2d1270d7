"""Filing a request, and closing one before approval. Nothing here hides anything."""

import uuid
from datetime import date

from dateutil.relativedelta import relativedelta
from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.installation import installation
from access.models import User
from access.policy import require_role
from access.roles import Role
from claims import models as store
from claims.identifiers import people_at, whole_groups
from claims.subjects import NO_SUCH_SUBJECT, find_subject
from claims.values import ValueType, checked_text, parse_value
from erasure.blocks import erasure_blocks
from erasure.models import OPEN, PERSON, RESTRICTION, VALUE, Request, State
from gate import ledger
from gate.errors import Conflict, Forbidden, NotFound, Refused
from gate.models import Block
from gate.personal_data import removable
from gate.screen import admit_write, current_screen, fact_id, search_of
from gate.spelling import fold_email
from gate.tombstones import redact_buried

FILERS = (Role.AGENT, Role.PRIVACY)


def file_erasure(
    *,
    by: User,
    subject: str | int | None = None,
    name: str = "",
    email: str = "",
    phone: str = "",
    received_on: date | None = None,
    reason: str = "",
    kind: str = PERSON,
) -> Request:
    """Record that a person asked to be forgotten, or with `kind=RESTRICTION` to be blocked.

    Give their key or id, what they are known by, or both. It may be someone of whom nothing is held.
    """
    require_role(by, *FILERS)
    given = {"name": (name, ValueType.TEXT), "email": (email, ValueType.EMAIL), "phone": (phone, ValueType.PHONE)}
    region = installation().phone_region
    form = {field: parse_value(type, raw, region=region).text for field, (raw, type) in given.items() if raw.strip()}
    if subject is None and not form:
        raise Refused("Say who the request is about: a person's record, a name, an e-mail address or a phone number.")
    with ledger.exclusively():
        if subject is None and email and len(people := people_at(fold_email(email))) == 1:
            subject = people[0]
        about_id = None if subject is None else _person(subject, by)
        if about_id and Request.objects.filter(kind=kind, about_id__in=whole_groups([about_id]), state__in=OPEN):
            raise Conflict("There is already an open request for this person.")
        return _file(Request(kind=kind, about_id=about_id, **form), by, received_on, reason)


def file_value_removal(*, by: User, subject: str | int, predicate_id: int, fact: str, reason: str = "") -> Request:
    """Ask to remove one value that should never have been stored. `fact` is as stored: see `claims.reading.Fact`."""
    require_role(by, *FILERS)
    with ledger.exclusively():
        head = find_subject(subject)
        stated = {"subject_id__in": whole_groups([head.id]), "predicate_id": predicate_id, "fact": fact}
        held = any(model.objects.filter(**stated).exists() for model in (store.Claim, store.Decision))
        if not held or not current_screen().shows_value(head.id, predicate_id, fact, None):
            raise NotFound("That record holds no such value.")
        request = Request(kind=VALUE, about_id=head.id, predicate_id=predicate_id, fact_id=fact_id(fact))
        return _file_once(request, by, reason)


def file_removal(*, by: User, kind: str, thing_id: int, reason: str = "") -> Request:
    """Ask to remove an import, a document or another `Removable`."""
    require_role(by, *FILERS)
    thing = removable(kind)
    is_there = thing_id in dict(thing.references()) and not current_screen().hides(kind, thing_id)
    if not is_there or not thing.remains(thing_id):
        raise NotFound(f"There is no such {thing.label.lower()}, or it holds nothing.")
    with ledger.exclusively():
        return _file_once(Request(kind=kind, about_id=thing_id), by, reason)


def reject(*, request_id: uuid.UUID, by: User, ground: str) -> Request:
    require_role(by, Role.PRIVACY)
    return _close(request_id, State.REJECTED, by, ground)


def withdraw(*, request_id: uuid.UUID, by: User, ground: str) -> Request:
    require_role(by, *FILERS)
    request_for(request_id=request_id, by=by)
    return _close(request_id, State.WITHDRAWN, by, ground)


def request_for(*, request_id: uuid.UUID, by: User) -> Request:
    """The request, for an officer, an auditor or its filer."""
    current_screen()  # After a restore, its state is only true once the ledger is replayed.
    request = _found(Request.objects.filter(id=request_id).first())
    if request.filed_by_id != by.id and not by.has_role(Role.PRIVACY, Role.AUDITOR):
        raise Forbidden("Only privacy officers, auditors and whoever filed a request can follow it.")
    return request


def locked_request(request_id: uuid.UUID, *states: State) -> Request:
    """The request, held until commit, provided that it is in one of these states."""
    request = _found(Request.objects.select_for_update().filter(id=request_id).first())
    if states and request.state not in states:
        raise Conflict(f"That is not possible, because the request is {request.state}.")
    return request


def typed_text(text: str, *, required_as: str = "") -> str:
    """Something a user typed, fit to be stored. Call it inside the transaction that stores it."""
    if not text.strip():
        if required_as:
            raise Refused(f"Give {required_as}.")
        return ""
    return admit_write().redact(redact_buried([checked_text(text)])[0])


def _found(request: Request | None) -> Request:
    if request is None:
        raise NotFound("There is no such request.")
    return request


def _person(key_or_id: str | int, by: User) -> int:
    try:
        subject = find_subject(key_or_id)
    except NotFound:
        # A restricted person may go on to ask for erasure, and officers know of the restriction.
        restrictions = Request.objects.filter(kind=RESTRICTION, state=State.BLOCKED).values("id")
        restricted = [id for block in Block.objects.filter(request__in=restrictions) for id in block.subjects]
        lookup = {"key" if isinstance(key_or_id, str) else "id": key_or_id}
        hidden = store.Subject.objects.filter(id__in=restricted, **lookup).first()
        if hidden is None or not by.has_role(Role.PRIVACY):
            raise NotFound(NO_SUCH_SUBJECT) from None
        subject = hidden
    if subject.kind != store.PERSON:
        raise Refused("Only a person can be erased or restricted. For an account, remove a value or an import.")
    return subject.id


def _file_once(request: Request, by: User, reason: str) -> Request:
    same = {field: getattr(request, field) for field in ("kind", "about_id", "predicate_id", "fact_id")}
    if Request.objects.filter(**same, state__in=OPEN).exists():
        raise Conflict("There is already an open request to remove this.")
    return _file(request, by, None, reason)


def _file(request: Request, by: User, received_on: date | None, reason: str) -> Request:
    today = timezone.localdate(timezone=installation().zone)
    if received_on and received_on > today:
        raise Refused("A request cannot have been received in the future.")
    form = f"{request.name}\n{request.email}\n{request.phone}"
    if any(search_of(block).mentions(form) for block in erasure_blocks()):
        raise Conflict("Someone known by this name, address or number is being erased. File this once that is done.")
    request.received_on = received_on or today
    request.due_on = request.received_on + relativedelta(months=1)
    request.filed_by, request.reason = by, typed_text(reason)
    request.save(force_insert=True)
    audit("erasure.filed", by=by, subject_id=request.subject_id, request=request.id)
    return request


@transaction.atomic
def _close(request_id: uuid.UUID, state: State, by: User, ground: str) -> Request:
    ground = typed_text(ground, required_as="the ground")
    request = locked_request(request_id, State.ACCEPTED)
    request.state, request.ground, request.closed_by, request.closed_at = state, ground, by, timezone.now()
    request.save()
    audit(f"erasure.{state}", by=by, subject_id=request.subject_id, request=request.id)
    return request
