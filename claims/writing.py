"""One transaction that changes facts.

Its locks are always taken in one order: the gate's, the announcement of its known time, its subjects by id, and
last the audit chain's. The known time and the ids are drawn while the subjects are held, so both rise for each subject.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from typing import NamedTuple

from django.db import transaction

from claims.known_time import TICK, announce_write, pretended_known_time
from gate.database import fetch
from gate.screen import Screen, admit_write

_COLUMNS = "id, key, coalesce(merged_into_id, id), ever_merged, touched_by_erasure"
_FIND = f"SELECT {_COLUMNS} FROM claims_subject WHERE key = ANY(%s::text[])"
# Sorted, so that two writers that create the same subjects queue instead of deadlocking.
_CREATE = f"""
    INSERT INTO claims_subject (key, kind, created_at, stamped_at)
    SELECT key, split_part(key, ':', 1), %(now)s, %(now)s FROM unnest(%(keys)s::text[]) key
    ORDER BY key COLLATE "C" ON CONFLICT (key) DO NOTHING RETURNING {_COLUMNS}
"""
_LOCK = f"SELECT {_COLUMNS}, stamped_at FROM claims_subject WHERE id = ANY(%s::bigint[]) ORDER BY id FOR NO KEY UPDATE"
_MEMBERS = f"SELECT {_COLUMNS} FROM claims_subject WHERE merged_into_id = ANY(%s::bigint[])"
_STAMP = "UPDATE claims_subject SET stamped_at = %s WHERE id = ANY(%s::bigint[])"
# Each value of the sequence opens a block of 2**24 ids, far more than one write may use.
_DRAW = "SELECT coalesce(%s::timestamptz, clock_timestamp()), nextval('claims_id_block')"


class Party(NamedTuple):
    """A subject as a write sees it."""

    id: int
    key: str
    head: int
    ever_merged: bool
    touched_by_erasure: bool


class Write:
    """Call `find` to look, then `lock` once; only then are `known_at` and `ids` there."""

    known_at: datetime
    ids: Iterator[int]

    def __init__(self, screen: Screen, began_at: datetime) -> None:
        self.screen = screen
        self.began_at = began_at
        self.by_key: dict[str, Party] = {}
        self.by_id: dict[int, Party] = {}
        self.created: set[int] = set()  # these have no history to load
        self._absent: set[str] = set()
        self._members: dict[int, list[int]] = {}

    def find(self, keys: Collection[str]) -> None:
        """Look up the subjects that exist, without locking them."""
        if unseen := [key for key in keys if key not in self.by_key and key not in self._absent]:
            self._remember(fetch(_FIND, [unseen], prepare=len(unseen) < 10))
            self._absent.update(key for key in unseen if key not in self.by_key)

    def lock(self, *, keys: Collection[str] = (), ids: Collection[int] = (), with_members: bool = False) -> None:
        """Hold these subjects and their heads until commit, creating those of `keys` that are new.

        A write that moves keys between heads holds the heads' other keys as well.
        """
        self.find(keys)
        if missing := [key for key in keys if key not in self.by_key]:
            rows = fetch(_CREATE, {"keys": missing, "now": self.began_at})
            self.created = {party.id for party in self._remember(rows)}
            self._absent.clear()
            self.find(missing)  # any that another writer created first
        named = [self.by_key[key] for key in keys]
        wanted = {*ids, *(party.id for party in named), *(party.head for party in named)} - self.created
        stamps = self._lock_in_order(wanted, with_members) if wanted else []
        self._load_members()
        [(now, block)] = fetch(_DRAW, [pretended_known_time()])
        # New subjects are stamped as they are made. Keeping that time spares a first load an update of them all.
        self.known_at = max([self.began_at if self.created else now, *(stamp + TICK for stamp in stamps)])
        self.ids = count(block)

    def reload(self, subject_ids: list[int]) -> None:
        """Look again at subjects that this write has regrouped."""
        self._remember([row[:-1] for row in fetch(_LOCK, [subject_ids])])
        self._load_members()

    def group(self, head: int) -> list[int]:
        """The ids of a head and of every key merged into it."""
        return self._members.get(head) or [head]

    def stamp(self, subject_ids: Collection[int]) -> None:
        """Mark subjects as changed by this write."""
        stamped = self.created if self.known_at == self.began_at else ()
        if older := [subject_id for subject_id in subject_ids if subject_id not in stamped]:
            fetch(_STAMP, [self.known_at, older], prepare=len(older) < 10)

    def _lock_in_order(self, wanted: set[int], with_members: bool) -> list[datetime]:
        """Returns their stamps. If holding them shows that others are needed, it lets go and starts again."""
        fetch("SAVEPOINT before_subjects", prepare=False)  # never released: the rest of the write happens within it
        while True:
            rows = fetch(_LOCK, [list(wanted)], prepare=len(wanted) < 10)
            needed = {party.head for party in self._remember([row[:-1] for row in rows])}
            if with_members:
                needed |= {row[0] for row in fetch(_MEMBERS, [list(needed)])}
            if needed <= wanted:
                return [row[-1] for row in rows]
            fetch("ROLLBACK TO before_subjects", prepare=False)
            wanted |= needed

    def _load_members(self) -> None:
        self._members = {}
        if heads := [party.head for party in self.by_id.values() if party.ever_merged]:
            for member in self._remember(fetch(_MEMBERS, [heads])):
                self._members.setdefault(member.head, [member.head]).append(member.id)

    def _remember(self, rows: list[tuple]) -> list[Party]:
        parties = list(map(Party._make, rows))
        for party in parties:
            self.by_key[party.key] = self.by_id[party.id] = party
        return parties


@contextmanager
def open_write() -> Iterator[Write]:
    with transaction.atomic():
        screen = admit_write()
        yield Write(screen, announce_write())
