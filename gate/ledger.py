"""The ledger: a chain of events outside the database, holding keyed hashes, opaque ids and decisions.

Appending an event is what commits it. The database applies it in the same breath, or else rolls forward the next
time anyone reads: after a crash, and after any restore. Events never name a row by its integer id, because a
restored database can give that id to someone else.
"""

import hmac
import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import rfc8785
from django.db import transaction

from gate.errors import Unavailable
from gate.keys import MASTER, derived_key, master, missing_ledger, reload_keys
from gate.locks import Lock, hold
from gate.models import State
from gate.shelf import current_shelf


@dataclass(frozen=True)
class Event:
    position: int
    kind: str
    request: uuid.UUID
    at: datetime
    data: dict[str, Any]
    seal: str


# By kind: what brings a database that missed such an event up to date.
replayers: dict[str, Callable[[Event], None]] = {}


@contextmanager
def exclusively() -> Iterator[None]:
    """A transaction in which no write is under way and the database is level with the ledger."""
    with transaction.atomic():
        hold(Lock.WRITES)
        state = bound_state()
        while event := read_event(state.position + 1, after=state.head):
            if event.kind not in replayers:
                raise Unavailable("The erasure ledger was written by a newer Claimbook. Upgrade this installation.")
            replayers[event.kind](event)
            _advance(event)
            state.refresh_from_db()
        yield


def append(kind: str, request: uuid.UUID, data: dict[str, Any]) -> Event:
    """Commit an event. Call it inside `exclusively`, and make the same change to the database there."""
    state = State.objects.get()
    at, position = datetime.now(UTC), state.position + 1
    body: dict[str, Any] = {"position": position, "kind": kind, "request": str(request), "at": at.isoformat()}
    body |= {"data": data, "after": state.head}
    event = Event(position, kind, request, at, data, _seal_of(body))
    if not current_shelf().create(event_name(position), rfc8785.dumps(body | {"seal": event.seal})):
        raise Unavailable("Another installation is writing to the same erasure ledger. Nothing was changed.")
    _advance(event)
    return event


def read_event(position: int, *, after: str | None = None) -> Event | None:
    shelf = current_shelf()
    if (stored := shelf.read(event_name(position))) is None:
        return None
    try:
        body = json.loads(stored)
        seal = body.pop("seal")
        intact = seal == _seal_of(body) and body["position"] == position and after in (None, body["after"])
    except (ValueError, KeyError):
        intact = False
    if not intact:
        raise _damaged(position)
    at = datetime.fromisoformat(body["at"])
    return Event(position, body["kind"], uuid.UUID(body["request"]), at, body["data"], seal)


def bound_state() -> State:
    """The database's place in the ledger, once it is certain that they belong together."""
    state = State.objects.first()
    if state is None:
        own = {"ledger_id": master().ledger_id, "key_fingerprint": master().fingerprint}
        state, _ = State.objects.get_or_create(id=True, defaults=own)
    shelf = current_shelf()
    if not shelf.exists(MASTER):
        raise missing_ledger(state.ledger_id)
    if master().fingerprint != state.key_fingerprint:
        reload_keys()  # The right one may have been brought since this process started.
    if master().fingerprint != state.key_fingerprint:
        raise Unavailable(
            f"Knowledge is unavailable for now: {shelf.location} holds the wrong key. Bring the ledger "
            f"{state.ledger_id} with the key whose fingerprint is {state.key_fingerprint}."
        )
    if state.position and ((last := read_event(state.position)) is None or last.seal != state.head):
        raise _damaged(state.position)
    # A gap would pass for the end of the ledger, and every later erasure would be missed.
    for position, name in enumerate(shelf.names("events"), start=1):
        if name != event_name(position) and not shelf.exists(event_name(position)):
            raise _damaged(position)
    return state


def is_level(position: int) -> bool:
    """Whether the ledger is there and ends at this position."""
    shelf = current_shelf()
    return shelf.exists(event_name(position) if position else MASTER) and not shelf.exists(event_name(position + 1))


def event_name(position: int) -> str:
    return f"events/{position:012d}"


def mark_changed() -> None:
    """Make every process read the blocks and tombstones anew."""
    State.objects.update(version=uuid.uuid4())


def _advance(event: Event) -> None:
    State.objects.update(position=event.position, head=event.seal, version=uuid.uuid4())


def _seal_of(body: dict[str, Any]) -> str:
    return hmac.digest(derived_key("ledger"), rfc8785.dumps(body), "sha256").hex()


def _damaged(position: int) -> Unavailable:
    return Unavailable(
        f"Knowledge is unavailable for now: event {position} of the erasure ledger in {current_shelf().location} is "
        "missing or altered. Bring a complete, current copy of the ledger."
    )
