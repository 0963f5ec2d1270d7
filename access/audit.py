"""The audit log: who did what and when, as a chain in which each entry's digest covers the one before.

Entries hold ids, flags and times, never text, so erasing a person never has to touch the log. The chain has one lock,
held until commit: append last in a transaction, or use `logged_last`, and once for a batch.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple
from uuid import UUID

from django.db import connection, transaction

from access.models import AuditEntry, User
from gate.locks import Lock, hold

Detail = int | bool | UUID | datetime | None

_IDENTIFIER = re.compile(r"[a-z][a-z0-9_.]{0,63}")

_HEAD_AND_CLOCK = """
    SELECT clock_timestamp(), head.segment, head.position, head.digest
    FROM (VALUES (1)) AS always
    LEFT JOIN (SELECT * FROM access_auditentry ORDER BY position DESC LIMIT 1) AS head ON true
"""


class Head(NamedTuple):
    """The end of the chain at some moment. Kept elsewhere, it shows a tail that was cut or rewritten."""

    segment: int
    position: int
    digest: bytes


EMPTY = Head(segment=1, position=0, digest=bytes(32))

_held_back: ContextVar[list[Callable[[], None]] | None] = ContextVar("held_back", default=None)


def audit(action: str, *, by: User | None, subject_id: int | None = None, **ids: Detail) -> None:
    """Append an entry such as `audit("fact.ended", by=user, subject_id=7, decision=12)`.

    `by=None` is the system or the command line. Details that are None are left out.
    """
    if (waiting := _held_back.get()) is None:
        _append(action, by=by, subject_id=subject_id, ids=ids)
    else:
        waiting.append(partial(audit, action, by=by, subject_id=subject_id, **ids))


@contextmanager
def logged_last() -> Iterator[None]:
    """A transaction of several audited steps, which takes the chain's lock only at its end, and never if rolled back.

    Its entries outlive a savepoint, so the block must not carry on after rolling one back.
    """
    waiting: list[Callable[[], None]] = []
    with transaction.atomic():
        token = _held_back.set(waiting)
        try:
            yield
        finally:
            _held_back.reset(token)
        if not transaction.get_rollback():
            for append in waiting:
                append()


def chain_head() -> Head:
    return _head_and_clock()[0]


def start_segment(*, after: Head | None, lost_from: int | None = None) -> None:
    """Mark a restore. `after` is the last head known from before it: entries up to there may be gone for good.

    `lost_from` is the first position known to be lost. It matters where entries were added before this mark.
    """
    after = after or chain_head()
    ids: dict[str, Detail] = {"earlier_segment": after.segment, "earlier_position": after.position}
    _append("log.restored", by=None, subject_id=None, ids=ids | {"lost_from": lost_from}, after_segment=after.segment)


def digest_of(entry: AuditEntry, previous: bytes) -> bytes:
    content = [
        entry.segment,
        entry.position,
        canonical_time(entry.at),
        entry.action,
        entry.by_id,
        entry.subject_id,
        entry.ids,
    ]
    return hashlib.sha256(previous + canonical_json(content).encode()).digest()


def _append(
    action: str, *, by: User | None, subject_id: int | None, ids: dict[str, Detail], after_segment: int | None = None
) -> None:
    if not all(_IDENTIFIER.fullmatch(name) for name in (action, *ids)):
        raise ValueError("Actions and the names of details are lower-case identifiers, such as 'fact.ended'.")
    if not isinstance(subject_id, int | None):
        raise TypeError("The audit log takes a subject's integer id.")
    details = {name: _stored(name, value) for name, value in ids.items() if value is not None}
    with transaction.atomic(savepoint=False):
        # A statement of its own: the head must be read with a snapshot taken after the lock is won.
        hold(Lock.AUDIT_CHAIN)
        head, now = _head_and_clock()
        entry = AuditEntry(
            segment=head.segment if after_segment is None else max(head.segment, after_segment) + 1,
            position=head.position + 1,
            at=now,
            action=action,
            by=by,
            subject_id=subject_id,
            ids=details,
        )
        entry.digest = digest_of(entry, head.digest)
        entry.save(force_insert=True)


def _head_and_clock() -> tuple[Head, datetime]:
    with connection.cursor() as cursor:
        cursor.execute(_HEAD_AND_CLOCK)
        now, segment, position, digest = cursor.fetchone()
    return (EMPTY if position is None else Head(segment, position, bytes(digest))), now


def _stored(name: str, value: object) -> int | str:
    match value:
        case int():
            return value
        case UUID():
            return str(value)
        case datetime():
            return canonical_time(value)
    raise TypeError(f"The audit log holds only ids, flags and times, but '{name}' is a {type(value).__name__}.")


def canonical_time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds")


def canonical_json(content: object) -> str:
    return json.dumps(content, sort_keys=True, separators=(",", ":"))
