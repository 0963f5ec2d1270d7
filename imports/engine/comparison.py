"""Compares a batch's rows for one kind of subject with what their feed remembers, and remembers them in turn.

A row's digest is a hash of the whole row, which is all that an unchanged row costs, and then a hash of each cell, by
which a changed row's unchanged cells are left out.
"""

from collections.abc import Iterator
from itertools import repeat
from operator import itemgetter
from struct import Struct

from xxhash import xxh3_64_digest, xxh3_64_intdigest

from claims.statements import Outcome, Verdict
from claims.writing import Write
from gate.screen import current_screen
from imports.engine import memory
from imports.engine.job import Job
from imports.engine.memory import GONE, Remembered
from imports.engine.rows import Subject
from imports.engine.spool import Entry, hash_range

_SETTLED = {Verdict.ADDED, Verdict.CONFIRMED, Verdict.IDLE}


class Comparison:
    def __init__(self, job: Job, index: int, entries: list[Entry], bins: range) -> None:
        self.index, self.side, self.seed = index, job.sides[index], job.digest_seed
        self.timed_by_delivery = job.timed_by_delivery
        self.groups = by_subject(entries, index)
        self.remembered = memory.rows_between(self.side.feed, *hash_range(bins)) if self.side.feed else {}
        self.changed: list[Subject] = []  # those that may have something new to say
        self.confirmed = 0  # the values of the others
        self._layout = Struct(f"8s{len(self.side.positions)}Q")
        if self.side.feed:
            self._compare()
        else:
            self.changed = [Subject(self.side, rows, None) for rows in self.groups.values()]

    def absent(self) -> Iterator[Remembered]:
        return (Remembered._make(self.remembered[key_hash]) for key_hash in self.remembered.keys() - self.groups.keys())

    def remember(self, write: Write, outcome: Outcome, *, gone: list[Remembered]) -> None:
        feed, blocked = self.side.feed, write.screen.subjects
        if not (feed and self.side.in_order):
            return
        overtaken = outcome.overtaken if self.timed_by_delivery else set()
        rows: list[memory.NewRow] = [
            (row.key_hash, row.subject_id, None if row.subject_id in overtaken else GONE, 0, None) for row in gone
        ]
        write.find([subject.key for subject in self.changed])
        for subject in self.changed:
            if party := write.by_key.get(subject.key):
                settled = subject.clean and _SETTLED.issuperset(outcome.verdicts[subject.first : subject.end])
                digest = subject.digest if settled and party.id not in overtaken else None
                rows.append((subject.key_hash, party.id, digest, subject.stated, subject.blank))
        if not feed.full:
            back = [key_hash for key_hash, row in self.remembered.items() if not row[4] and key_hash in self.groups]
            memory.note_presence(feed, absent=[row.key_hash for row in self.absent() if row.in_latest], back=back)
        rows = [row for row in rows if row[1] not in blocked]
        known = [row[0] for row in rows if row[1] not in write.created]
        memory.remember(feed, rows, known=known, in_part={it.key_hash for it in self.changed if it.only is not None})

    def _compare(self) -> None:
        side, seed, seeds, pack = self.side, self.seed, repeat(self.seed), self._layout.pack
        blocked = current_screen().subjects  # their rows must be refused, and counted
        remembered = self.remembered if side.may_skip else {}
        pick = itemgetter(*side.positions)
        for key_hash, rows in self.groups.items():
            if alone := len(rows) == 1 and rows[0][4]:
                cells = pick(alone)
                digest = xxh3_64_digest("\0".join(cells).encode(), seed)
            else:
                distinct = {pick(entry[4]) if entry[4] else (str(entry[3]),): entry for entry in rows}
                digest = xxh3_64_digest(repr(sorted(distinct)).encode(), seed)
                if self.index:  # an account that rides on its people's rows is said once
                    rows = list(distinct.values())
            row = remembered.get(key_hash)
            old = row[1] if row and row[3] not in blocked else None
            if row and old and old.startswith(digest):
                self.confirmed += row[2]
                continue
            if alone:
                digest = pack(digest, *map(xxh3_64_intdigest, map(str.encode, cells), seeds))
            self.changed.append(subject := Subject(side, rows, digest))
            if old and len(old) == len(digest) == self._layout.size:
                subject.only = self._changed_predicates(old, digest)

    def _changed_predicates(self, old: bytes, new: bytes) -> set[str | None] | None:
        cells = zip(self.side.names, self._layout.unpack(old)[1:], self._layout.unpack(new)[1:], strict=True)
        names = {name for name, before, now in cells if before != now}
        return None if None in names else names


def by_subject(entries: list[Entry], side: int) -> dict[int, list[Entry]]:
    groups = {entry[0]: [entry] for entry in entries if entry[2] == side}
    if len(groups) < len(entries):
        groups = {key_hash: [] for key_hash in groups}
        for entry in entries:
            if entry[2] == side:
                groups[entry[0]].append(entry)
    return groups
