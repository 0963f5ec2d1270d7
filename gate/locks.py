"""PostgreSQL's advisory locks, listed in one place so that no two uses share a number.

Each has two keys: its number here, and an id where it is one of many. Single keys are `claims.known_time`'s.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum

from django.db import Error

from gate.database import fetch


class Lock(IntEnum):
    WRITES = 2  # shared by every write, and taken alone for each event of the ledger
    WORDINGS = 11  # shared by those who use a stored wording, and taken alone to delete the unused
    EMBEDDER = 12
    EXTRACTOR = 13
    SCRUB = 21
    ERASURE = 22  # one request's background step, by a part of its id
    AUDIT_CHAIN = 101
    MIGRATIONS = 102
    SOURCE = 103  # its imports, by the source's id
    IMPORT_QUEUE = 104  # a source's waiting imports and its syncs, by its id
    IMPORT_PREVIEW = 105  # by the draft's id


def hold(lock: Lock, id: int = 0, *, shared: bool = False) -> None:
    """Wait for it, and keep it until the transaction ends."""
    fetch(f"SELECT pg_advisory_xact_lock{'_shared' if shared else ''}(%s::int, %s::int)", [int(lock), id])


@contextmanager
def held(lock: Lock, id: int = 0, *, wait: bool = True) -> Iterator[bool]:
    """Keep it across transactions, and say whether it was had. It dies with the connection, and so with the process."""
    function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
    had = fetch(f"SELECT {function}(%s::int, %s::int)::text", [int(lock), id]) != [("false",)]
    try:
        yield had
    finally:
        with suppress(Error):  # a lost connection has let it go already
            if had:
                fetch("SELECT pg_advisory_unlock(%s::int, %s::int)", [int(lock), id])
