"""One transaction of an import: the rows of some bins, against what their feed remembers."""

from collections.abc import Iterator
from itertools import repeat
from operator import itemgetter
from struct import Struct

from django.db import transaction
from xxhash import xxh3_64_intdigest, xxh3_128_digest

from access.audit import audit
from claims.models import Subject as SubjectRow
from claims.recording import Recording
from claims.statements import COUNTED, Outcome, Verdict
from claims.writing import Write, open_write
from imports.engine import memory
from imports.engine.clues import erased_by_hint, store_clues
from imports.engine.job import Job, Side
from imports.engine.memory import GONE, Remembered
from imports.engine.problems import store_problems
from imports.engine.report import Report
from imports.engine.rows import Reader, Subject
from imports.engine.spool import BIN_SHIFT, Entry, Spool
from imports.models import ImportBatch

_SETTLED = {Verdict.ADDED, Verdict.CONFIRMED, Verdict.IDLE}


def hash_range(bins: range) -> tuple[int, int]:
    return bins.start << BIN_SHIFT, (bins.stop << BIN_SHIFT) - 1


def by_subject(entries: list[Entry], side: int) -> dict[int, list[Entry]]:
    groups: dict[int, list[Entry]] = {}
    for entry in entries:
        if entry[2] == side:
            groups.setdefault(entry[0], []).append(entry)
    return groups


class Batch:
    def __init__(self, spool: Spool, bins: range) -> None:
        self.job: Job = spool.job
        self.spool, self.bins = spool, bins
        self.report = Report()
        self.reader = Reader(self.job, self.report)
        self.subjects: list[Subject] = []  # those that have something new to say
        self.remembered: list[dict[int, tuple]] = []  # by side
        self.present: list[set[int]] = []
        self.missing: list[Remembered] = []

    def run(self) -> Report:
        job, entries = self.job, self.spool.entries(self.bins)
        for index, side in enumerate(job.sides):
            self._compare(side, by_subject(entries, index))
        with open_write() as write:
            self._end_missing()
            in_order = [side.feed for side in job.sides if side.feed and side.in_order]
            inferred = job.timed_by_delivery and all(side.feed and (side.in_order or job.full) for side in job.sides)
            recording = Recording(write, by=job.by, import_id=job.import_id, feeds=in_order, sighted=inferred)
            outcome = recording.weigh(self.reader.statements, erased=erased_by_hint(self.subjects))
            self._count(write, outcome)
            if job.import_id is None:
                transaction.set_rollback(True)
                return self.report
            recording.save()
            self._remember(write, outcome)
            store_clues(job, write, self.subjects, outcome)
            store_problems(job.import_id, write.screen, self.report.problems)
            counts = self.report.counts
            ImportBatch.objects.create(
                run_id=job.import_id, first_bin=self.bins.start, end_bin=self.bins.stop, counts=counts
            )
            if recording.rows:
                audit("import.batch_stored", by=job.by, run=job.import_id, claims=len(recording.rows))
        return self.report

    def _compare(self, side: Side, groups: dict[int, list[Entry]]) -> None:
        """Read the subjects whose rows differ from their digest. A row's digest is a hash of each of its cells."""
        remembered = memory.rows_between(side.feed, *hash_range(self.bins)) if side.feed else {}
        self.remembered.append(remembered)
        self.present.append(set(groups))
        layout, seed, seeds = Struct(f"{len(side.positions)}Q"), self.job.digest_seed, repeat(self.job.digest_seed)
        pick = itemgetter(*side.positions, *side.positions[:1]) if side.positions else lambda cells: ("",)
        confirmed = 0
        for key_hash, rows in groups.items():
            if not side.feed:
                digest = GONE
            elif len(rows) == 1 and rows[0][4]:
                digest = layout.pack(*map(xxh3_64_intdigest, map(str.encode, pick(rows[0][4])[:-1]), seeds))
            else:
                distinct = {pick(entry[4]) if entry[4] else (str(entry[3]),): entry for entry in rows}
                digest = xxh3_128_digest(repr(sorted(distinct)).encode(), seed) + b"+"
                if rows[0][2]:  # an account that rides on its people's rows is said once
                    rows = list(distinct.values())
            old = remembered.get(key_hash) if side.may_skip else None
            if old and old[1] == digest:
                confirmed += old[2]
                continue
            changed = None
            if old and old[1] and len(old[1]) == len(digest) == layout.size:
                cells = zip(side.names, layout.unpack(old[1]), layout.unpack(digest), strict=True)
                changed = {name for name, before, now in cells if before != now}
            self.subjects.append(subject := Subject(side, rows, digest))
            self.reader.read(subject, None if changed is None or None in changed else changed)
        self.report.counts["confirmed"] += confirmed

    def _end_missing(self) -> None:
        side, remembered = self.job.sides[0], self.remembered[0]
        if not self.job.full or self.spool.unidentified:
            return
        absent = (Remembered._make(remembered[key_hash]) for key_hash in remembered.keys() - self.present[0])
        # Under the gate's lock, so that nobody who was erased a moment ago is given a record again.
        candidates = {row.subject_id: row for row in absent if row.digest != GONE or not side.may_skip}
        for subject_id, key in SubjectRow.objects.filter(id__in=candidates).values_list("id", "key"):
            self.missing.append(candidates[subject_id])
            self.reader.say_nothing(key, side)

    def _count(self, write: Write, outcome: Outcome) -> None:
        counts, verdicts, statements = self.report.counts, outcome.counts(), self.reader.statements
        counts.update({verdict.value: verdicts[verdict] for verdict in COUNTED})
        counts.update(changed=outcome.changed_slots, contested=outcome.contested_slots, ended=outcome.endings)
        counts["subjects_added"] += len(write.created)
        for position, cause in outcome.errors.items():
            if entry := self.reader.entries[position]:
                self.reader.note(entry, self.reader.header_of(entry, statements[position].predicate.name), cause)

    def _remember(self, write: Write, outcome: Outcome) -> None:
        for index, side in enumerate(self.job.sides):
            if not (side.feed and side.in_order):
                continue
            remembered, present = self.remembered[index], self.present[index]
            rows = list(self._rows_to_remember(write, outcome, side))
            if not index:
                rows += [
                    (row.key_hash, row.subject_id, GONE, 0, None)
                    for row in self.missing
                    if row.subject_id not in write.screen.subjects
                ]
            if not side.feed.full:
                absent = [key_hash for key_hash in remembered.keys() - present if remembered[key_hash][4]]
                back = [key_hash for key_hash, row in remembered.items() if not row[4] and key_hash in present]
                memory.note_presence(side.feed, absent=absent, back=back)
            memory.remember(side.feed, rows, known=[row[0] for row in rows if row[1] not in write.created])

    def _rows_to_remember(self, write: Write, outcome: Outcome, side: Side) -> Iterator[tuple]:
        write.find([subject.key for subject in self.subjects if subject.side is side])
        for subject in self.subjects:
            party = write.by_key.get(subject.key)
            if subject.side is side and party and party.id not in write.screen.subjects:
                settled = subject.clean and _SETTLED.issuperset(outcome.verdicts[subject.first : subject.end])
                yield subject.key_hash, party.id, subject.digest if settled else None, subject.stated, subject.blank
