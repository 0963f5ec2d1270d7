"""Takes the plain rows of subjects that are new to the store a column at a time. They are most of a first load."""

from typing import Any

from claims.admission import is_unremarkable
from claims.feeds import Feeds
from claims.first_claims import Column, store_first_claims
from claims.values import Value
from claims.writing import Write
from gate.errors import Refused
from imports.engine.job import Job, Side
from imports.engine.rows import Subject
from imports.mapping import Hint

_PLAIN = {Value, type(None)}


class NotFirst(Exception):
    """Another writer created one of the subjects first, or one that they refer to is merged."""


class FirstRows:
    """`subjects` are those that it has taken; the others are for `Reader`, which gives the same result more slowly."""

    def __init__(self, job: Job, write: Write, side: Side, candidates: list[Subject]) -> None:
        self.job, self.write = job, write
        self.subjects: list[Subject] = []
        self.columns: list[Column] = []
        if side.plain and write.screen.is_clear:
            candidates = [it for it in candidates if it.only is None and len(it.rows) == 1 and it.rows[0][4]]
            write.find([subject.key for subject in candidates])
            self._take([subject for subject in candidates if subject.key not in write.by_key])
        references = (value for predicate, values in self.columns if predicate.is_reference for value in values)
        self.keys = {subject.key for subject in self.subjects} | {value.fact for value in references if value}

    def store(self) -> int:
        """Once the write holds `keys`. Returns how many claims they make."""
        job, write = self.job, self.write
        ids = [write.by_key[subject.key].id for subject in self.subjects]
        parties = map(write.by_key.__getitem__, self.keys)
        if not write.created.issuperset(ids) or any(party.head != party.id for party in parties):
            raise NotFirst
        if ids and job.import_id:
            source, at = job.source, job.observed_at
            store_first_claims(
                write, ids, self.columns, source=source, observed_at=at, by=job.by, import_id=job.import_id
            )
            write.stamp(ids)
            said = ((subject_id, source.id, predicate.id) for predicate, _ in self.columns for subject_id in ids)
            Feeds(write, [source.id], delivering=job.own_feeds).note_changes(said)
        return sum(subject.stated for subject in self.subjects)

    def _take(self, subjects: list[Subject]) -> None:
        if not subjects:
            return
        subjects.sort(key=lambda subject: subject.key)  # as their ids will be, so that the indexes grow at their ends
        read = self.job.plan.subjects[subjects[0].rows[0][2]]
        cells = list(zip(*(subject.rows[0][4] for subject in subjects), strict=True))
        table = [
            self._converted(column.name, list(map(column.convert, cells[column.position]))) for column in read.columns
        ]
        rows = list(zip(*table, strict=True)) or [()] * len(subjects)
        odd = {n for values in table if not _PLAIN.issuperset(map(type, values)) for n in _odd_ones(values)}
        if odd := odd | {n for n, row in enumerate(rows) if not any(row)}:
            self._take([subject for n, subject in enumerate(subjects) if n not in odd])
            return
        columns = [
            Column(self.job.predicates[column.name], values) for column, values in zip(read.columns, table, strict=True)
        ]
        hints = [list(map(column.convert, cells[column.position])) for column in read.hints]
        named = [hint.value for found in hints for hint in found if type(hint) is Hint]
        if not is_unremarkable([subject.key for subject in subjects] + named, columns):
            return
        self.subjects, self.columns = subjects, columns
        for subject, *found in zip(subjects, *hints, strict=True) if hints else ():
            subject.hints = [hint for hint in found if type(hint) is Hint]
        for subject, row in zip(subjects, rows, strict=True):
            subject.stated = len(row) - row.count(None)
            if subject.stated < len(row):
                subject.blank = [column.predicate.id for column, value in zip(columns, row, strict=True) if not value]

    def _converted(self, name: str, values: list[Any]) -> list[Any]:
        if adjust := self.job.adjusters.get(name):
            for position, value in enumerate(values):
                try:
                    values[position] = adjust(value) if type(value) is Value else value
                except Refused as refusal:
                    values[position] = refusal
        return values


def _odd_ones(values: list[Any]) -> list[int]:
    """Where a cell is bad, or holds several values."""
    return [position for position, value in enumerate(values) if type(value) not in _PLAIN]
