"""What an officer does about a store in which Claimbook cannot erase."""

import uuid
from datetime import date
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import User
from access.policy import require_role
from access.roles import Role
from erasure.models import UNDER_WAY, Check, Request, Result, State
from erasure.progress import retry_now
from erasure.reach import target_of
from erasure.requests import locked_request, request_for, typed_text
from erasure.stores.models import Statement, Store
from erasure.stores.steps import person_of, stores_for
from gate.errors import Conflict, NotFound, Refused
from gate.terms import Term


class Standing(NamedTuple):
    """Where one store stands in one erasure."""

    request: Request
    store: Store
    check: Check | None  # the latest
    statement: Statement | None

    @property
    def needs_officer(self) -> bool:
        waiting = self.check is not None and self.check.result == Result.WAITING
        return waiting and self.statement is None and self.request.state in UNDER_WAY


def standings(request: Request) -> list[Standing]:
    checks = {check.name: check for check in request.checks.order_by("at")}
    statements = {one.store_id: one for one in Statement.objects.filter(request=request).select_related("by")}
    return [
        Standing(request, store, checks.get(store.check_name), statements.get(store.id))
        for store in stores_for(request)
    ]


def open_standing(*, request_id: uuid.UUID, store_id: int, by: User) -> Standing:
    require_role(by, Role.PRIVACY)
    for standing in standings(request_for(request_id=request_id, by=by)):
        if standing.store.id == store_id:
            if not standing.needs_officer:
                raise Conflict("That store is not waiting for an officer.")
            return standing
    raise NotFound("This erasure has no such store.")


def identifiers_to_erase(standing: Standing, *, by: User) -> tuple[Term, ...]:
    """The person's record is gone by now, and whoever erases by hand must know whom to look for."""
    audit("erasure.identifiers_viewed", by=by, request=standing.request.id, store=standing.store.id)
    return person_of(target_of(standing.request)).identifiers


@transaction.atomic
def record_statement(
    *, request_id: uuid.UUID, store_id: int, by: User, retained: bool, text: str, expires_on: date | None = None
) -> None:
    """Attest that the person was erased there by hand, or record the store as a retained copy."""
    text = typed_text(text, required_as="the ground for keeping the copy" if retained else "what was done")
    request = locked_request(request_id)
    store = open_standing(request_id=request_id, store_id=store_id, by=by).store
    if expires_on and (not retained or expires_on < timezone.localdate()):
        raise Refused("Only a retained copy has an end date, and it cannot be in the past.")
    Statement.objects.create(request=request, store=store, retained=retained, text=text, expires_on=expires_on, by=by)
    if request.state == State.INCOMPLETE:
        retry_now(request_id=request_id, by=by)
    audit("erasure.copy_retained" if retained else "erasure.attested", by=by, request=request_id, store=store_id)
