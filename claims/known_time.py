"""Keeps the past still: what a read returned for a known time never changes afterwards.

A writer takes its known time before it commits. So each first announces itself with an advisory lock whose key is the
clock's reading, and a reader of a later known time waits for that lock. Every time here is the database's.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta

from gate.database import fetch
from gate.errors import Refused

TICK = timedelta(microseconds=1)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# The clock is read again once the lock is held, so a reader cannot miss a write that is earlier than itself.
_ANNOUNCE = """
    SELECT clock_timestamp() FROM pg_advisory_xact_lock((extract(epoch FROM clock_timestamp()) * 1000000)::bigint)
"""
# The statement's own time is read before the locks are, so a writer that is not listed will stamp later than it.
_OPEN_WRITES = """
    SELECT statement_timestamp(), array(
        SELECT classid::bigint << 32 | objid::bigint FROM pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1 AND mode = 'ExclusiveLock' AND pid <> pg_backend_pid()
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
"""

_pretended: ContextVar[datetime | None] = ContextVar("pretended_known_time", default=None)
_still_until = datetime.min.replace(tzinfo=UTC)  # spares reads of the settled past a look at the locks


def announce_write() -> datetime:
    """Return the time now. The known time that the write takes later is no earlier."""
    [(now,)] = fetch(_ANNOUNCE)
    return _pretended.get() or now


def pin_known_time() -> datetime:
    """The latest known time that no open write can change: for lists, handoffs and links that are cited."""
    now, writes = _open_writes()
    return min([now, *writes.values()]) - TICK


def await_known(known_at: datetime) -> None:
    """Return once every write up to that known time has committed or failed."""
    global _still_until
    if known_at <= _still_until:
        return
    now, writes = _open_writes()
    if known_at > now:
        raise Refused("The known time is in the future: nothing is known there yet.")
    for key, announced_at in writes.items():
        if announced_at <= known_at:
            fetch("SELECT pg_advisory_xact_lock_shared(%s::bigint)", [key])
    _still_until = max(known_at, min([now, *writes.values()]) - TICK)


def _open_writes() -> tuple[datetime, dict[int, datetime]]:
    [(now, keys)] = fetch(_OPEN_WRITES)
    return now, {key: _EPOCH + key * TICK for key in keys}


@contextmanager
def pretend_known_at(known_at: datetime) -> Iterator[None]:
    """Write as if it were then. For the demo and tests alone: it rewrites what past reads return."""
    token = _pretended.set(known_at)
    try:
        yield
    finally:
        _pretended.reset(token)


def pretended_known_time() -> datetime | None:
    return _pretended.get()
