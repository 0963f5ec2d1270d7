"""One transaction of an import: the rows of some bins, against what their feed remembers."""

from django.db import transaction

from access.audit import audit
from claims.models import Subject as SubjectRow
from claims.recording import ENDS_BEFORE_IT_STARTS, OBSERVED_IN_THE_FUTURE, Recording
from claims.statements import COUNTED, Outcome, Verdict
from claims.writing import Write, open_write
from imports.engine.clues import erased_by_hint, store_clues
from imports.engine.comparison import Comparison
from imports.engine.first_rows import FirstRows, NotFirst
from imports.engine.job import Job
from imports.engine.memory import GONE, Remembered
from imports.engine.problems import store_problems
from imports.engine.report import Report
from imports.engine.rows import Reader
from imports.engine.spool import Spool
from imports.models import ImportBatch


def run_batch(spool: Spool, bins: range) -> Report:
    try:
        return Batch(spool, bins, shortcut=True).run()
    except NotFirst:
        return Batch(spool, bins, shortcut=False).run()


class Batch:
    def __init__(self, spool: Spool, bins: range, *, shortcut: bool) -> None:
        self.job: Job = spool.job
        self.spool, self.bins, self.shortcut = spool, bins, shortcut
        self.report = Report()
        self.reader = Reader(self.job, self.report)
        entries = spool.entries(bins)
        self.compared = [Comparison(self.job, n, entries, bins) for n in range(len(self.job.sides))]
        self.subjects = [subject for compared in self.compared for subject in compared.changed]
        self.missing: list[Remembered] = []

    def run(self) -> Report:
        job = self.job
        with open_write() as write:
            firsts = [FirstRows(job, write, it.side, it.changed if self.shortcut else []) for it in self.compared]
            taken = {subject for first in firsts for subject in first.subjects}
            for subject in self.subjects:
                if subject not in taken:
                    self.reader.read(subject)
            self._end_missing()
            recording = Recording(write, by=job.by, import_id=job.import_id, feeds=job.own_feeds, sighted=job.sighted)
            also = {key for first in firsts for key in first.keys}
            outcome = recording.weigh(self.reader.statements, erased=erased_by_hint(self.subjects), also_hold=also)
            self.report.counts["added"] += sum(first.store() for first in firsts)
            self._count(write, outcome)
            self._withhold_refused_rows(outcome)
            if job.import_id is None:
                transaction.set_rollback(True)
                return self.report
            recording.save()
            for compared in self.compared:
                compared.remember(write, outcome, gone=[] if compared.index else self.missing)
            store_clues(job.import_id, write, self.subjects, outcome)
            store_problems(job, write.screen, self.report.problems)
            counts, bins = self.report.counts, self.bins
            ImportBatch.objects.create(run_id=job.import_id, first_bin=bins.start, end_bin=bins.stop, counts=counts)
            if counts["added"] or recording.rows:
                audit("import.batch_stored", by=job.by, run=job.import_id, added=counts["added"])
        return self.report

    def _end_missing(self) -> None:
        compared, side = self.compared[0], self.job.sides[0]
        if not self.job.full or self.spool.unidentified:
            return
        # Under the gate's lock, so that nobody who was erased a moment ago is given a record again.
        candidates = {row.subject_id: row for row in compared.absent() if row.digest != GONE or not side.may_skip}
        for subject_id, key in SubjectRow.objects.filter(id__in=candidates).values_list("id", "key"):
            self.missing.append(candidates[subject_id])
            self.reader.say_nothing(key, side)

    def _count(self, write: Write, outcome: Outcome) -> None:
        counts, verdicts, mapping = self.report.counts, outcome.counts(), self.job.plan.mapping
        counts.update({verdict.value: verdicts[verdict] for verdict in COUNTED})
        counts.update(changed=outcome.changed_slots, contested=outcome.contested_slots, ended=outcome.endings)
        counts["confirmed"] += sum(compared.confirmed for compared in self.compared)
        counts["subjects_added"] += len(write.created)
        columns = {OBSERVED_IN_THE_FUTURE: mapping.observed_at, ENDS_BEFORE_IT_STARTS: mapping.valid_to}
        # A row's times are at fault, so it is listed once however many values it has.
        for entry, cause in dict.fromkeys((self.reader.entries[n], cause) for n, cause in outcome.errors.items()):
            if entry:
                self.reader.note(entry, columns[cause], cause)

    def _withhold_refused_rows(self, outcome: Outcome) -> None:
        """A bad row is listed without its cells if any of them was refused as an erased person's."""
        if problems := self.report.problems:
            judged = zip(self.reader.entries, outcome.verdicts, strict=True)
            refused = {entry[3] for entry, verdict in judged if entry and verdict == Verdict.TOMBSTONED}
            problems[:] = [problem.withheld() if problem.row in refused else problem for problem in problems]
