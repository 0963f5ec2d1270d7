"""What is noted on a request along the way: the identity check, who has been told, and the reply."""

import uuid

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import User
from access.policy import require_role
from access.roles import Role
from claims.models import Claim
from erasure.desk.deadlines import is_restricted, is_unfinished
from erasure.models import Recipient, Request, State
from erasure.reach import target_of, unresolved_scope
from erasure.requests import FILERS, locked_request, request_for, typed_text
from gate.errors import Conflict, NotFound
from gate.terms import text_id


@transaction.atomic
def record_identity_check(*, request_id: uuid.UUID, by: User, identity_check: str) -> None:
    require_role(by, *FILERS)
    request_for(request_id=request_id, by=by)
    text = typed_text(identity_check, required_as="how the requester was identified")
    request = locked_request(request_id, State.ACCEPTED)
    request.identity_check = text
    request.save(update_fields=["identity_check"])
    audit("erasure.identity_checked", by=by, subject_id=request.subject_id, request=request.id)


def has_outcome(request: Request) -> bool:
    """Whether there is a decision to tell the person of. An erasure that a hold has stopped counts as one."""
    return request.is_about_person and (not is_unfinished(request) or bool(request.held_at and request.approved_at))


def is_answered(request: Request) -> bool:
    """A reply from before the latest outcome, as one about a hold, does not count."""
    decided_at = request.verified_at or request.closed_at
    return request.replied_at is not None and (decided_at is None or request.replied_at >= decided_at)


@transaction.atomic
def mark_replied(*, request_id: uuid.UUID, by: User) -> None:
    require_role(by, Role.PRIVACY)
    request = locked_request(request_id)
    if not has_outcome(request):
        raise Conflict("This request has no outcome to tell the person of yet.")
    request.replied_at = timezone.now()
    request.save(update_fields=["replied_at"])
    audit("erasure.replied", by=by, request=request.id)


def recipients_of(request: Request) -> dict[str, Recipient]:
    """By an id for forms: the copies that Claimbook knows of and cannot reach, then those that an officer added."""
    recipients = [Recipient(request=request, name=line) for line in _known_copies(request)]
    recipients += request.recipients.select_related("notified_by")
    return {text_id(recipient.name): recipient for recipient in recipients}


@transaction.atomic
def add_recipient(*, request_id: uuid.UUID, by: User, name: str) -> None:
    require_role(by, Role.PRIVACY)
    name = typed_text(name, required_as="the recipient")
    request = locked_request(request_id)
    if not request.approved_at:
        raise Conflict("Recipients are told once a request is approved.")
    if text_id(name) in recipients_of(request):
        raise Conflict("That recipient is already on the list.")
    recipient = request.recipients.create(name=name)
    audit("erasure.recipient_added", by=by, request=request.id, recipient=recipient.id)


@transaction.atomic
def mark_notified(*, request_id: uuid.UUID, by: User, recipient_id: str) -> None:
    require_role(by, Role.PRIVACY)
    if (recipient := recipients_of(locked_request(request_id)).get(recipient_id)) is None:
        raise NotFound("This request has no such recipient.")
    if not recipient.notified_at:
        recipient.notified_at, recipient.notified_by = timezone.now(), by
        recipient.save()
        audit("erasure.recipient_notified", by=by, request=request_id, recipient=recipient.id)


def _known_copies(request: Request) -> list[str]:
    """A purge notes them on the request. A restriction has no purge, so they are looked up."""
    if not is_restricted(request):
        return request.unresolved
    target = target_of(request)
    target.removed_claims = set(Claim.objects.filter(subject_id__in=target.subjects).values_list("id", flat=True))
    return unresolved_scope(target)
