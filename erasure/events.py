"""The kinds of event that erasure writes to the ledger."""

from access.models import User
from erasure.models import Request
from gate.errors import Unavailable
from gate.keys import keyed_hash
from gate.ledger import Event, read_event

BLOCK = "block"  # an approval: of an erasure, a removal or a restriction
BURY = "bury"  # the facts that a purge is about to take out of other records
HOLD = "hold"
RELEASE = "release"
UNRESTRICT = "unrestrict"
LIFT = "lift"
FINISH = "finish"  # the checks have passed, and the request's key is about to be destroyed
KINDS = (BLOCK, BURY, HOLD, RELEASE, UNRESTRICT, LIFT, FINISH)


def approval_of(request: Request) -> Event:
    if (event := read_event(request.ledger_position or 0)) is None:
        raise Unavailable(f"The approval of {request.reference} is missing from the erasure ledger.")
    return event


def user_id(user: User | None) -> str | None:
    return keyed_hash("user", user.username) if user else None
