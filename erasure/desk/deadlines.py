"""When a request is due, and putting that off."""

import uuid
from datetime import date

from dateutil.relativedelta import relativedelta
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from access.audit import audit
from access.installation import installation
from access.models import User
from access.policy import require_role
from access.roles import Role
from erasure.models import OPEN, RESTRICTION, Request, State
from erasure.requests import locked_request, typed_text
from gate.errors import Conflict, Refused

EXTENSIONS = (1, 2)  # months, on top of the first
WARNING_DAYS = 7

RESTRICTED = Q(kind=RESTRICTION, state=State.BLOCKED)
UNFINISHED = Q(state__in=OPEN) & ~RESTRICTED


def today() -> date:
    return timezone.localdate(timezone=installation().zone)


def is_restricted(request: Request) -> bool:
    return request.kind == RESTRICTION and request.state == State.BLOCKED


def is_unfinished(request: Request) -> bool:
    return request.state in OPEN and not is_restricted(request)


def days_left(request: Request) -> int | None:
    """Negative when overdue. None where nothing is owed: it is finished, or was approved, held and answered."""
    if not is_unfinished(request) or (request.held_at and request.replied_at):
        return None
    return (request.due_on - today()).days


def possible_extensions(request: Request) -> dict[int, date]:
    """Counted from the day of receipt, so that a short month on the way costs no days. Lateness cannot be undone."""
    if not is_unfinished(request) or request.due_on < today():
        return {}
    dates = {months: request.received_on + relativedelta(months=1 + months) for months in EXTENSIONS}
    return {months: due_on for months, due_on in dates.items() if due_on > request.due_on}


@transaction.atomic
def extend(*, request_id: uuid.UUID, by: User, months: int, reason: str) -> Request:
    require_role(by, Role.PRIVACY)
    reason = typed_text(reason, required_as="the reason for the extension")
    request = locked_request(request_id, *OPEN)
    if request.due_on < today():
        raise Conflict("This request is already overdue. An extension has to be made by the due date.")
    if (due_on := possible_extensions(request).get(months)) is None:
        raise Refused("A request can be extended by two months in all, and only to a later date.")
    request.due_on, request.extension_reason, request.extended_at = due_on, reason, timezone.now()
    request.save(update_fields=["due_on", "extension_reason", "extended_at"])
    audit("erasure.extended", by=by, subject_id=request.subject_id, request=request.id, months=months)
    return request
