"""Turns the rows of one subject into statements."""

from collections.abc import Collection

from claims.sources import whole_confidence
from claims.statements import Statement
from claims.values import Value
from gate.errors import Refused
from imports.engine.job import Job, Side
from imports.engine.report import Report, RowProblem
from imports.engine.spool import Entry
from imports.mapping import Hint, Part

_TWICE = "Another row gives this id a different value here. Both values are kept, as a contest."


class Subject:
    """What a file says of one subject."""

    __slots__ = (
        "blank",
        "clean",
        "digest",
        "end",
        "first",
        "hints",
        "key",
        "key_hash",
        "only",
        "rows",
        "side",
        "stated",
    )

    def __init__(self, side: Side, rows: list[Entry], digest: bytes | None) -> None:
        self.side, self.rows, self.digest = side, rows, digest
        self.key_hash, self.key = rows[0][:2]
        self.only: Collection[str | None] | None = None  # the predicates that changed, where that is known
        self.first = self.end = 0  # where its statements lie in the batch
        self.stated = 0  # its values, changed or not
        self.blank: list[int] | None = None
        self.hints: list[Hint] = []
        self.clean = True  # nothing on its rows needs looking at again


class Reader:
    def __init__(self, job: Job, report: Report) -> None:
        self.job, self.report = job, report
        self.statements: list[Statement] = []
        self.entries: list[Entry | None] = []  # the row of each statement

    def read(self, subject: Subject) -> None:
        job, statements, only = self.job, self.statements, subject.only
        subject.first = len(statements)
        said: set[str] = set()
        unread: set[str] = set()
        parts = []
        for entry in subject.rows:
            if part := self._part(subject, entry):
                parts.append((entry, part))
                unread.update(part.unread)
                self._state(subject, entry, part, only, said, unread)
                self.entries += [entry] * (len(statements) - len(self.entries))
            else:
                unread.update(predicate.name for predicate in subject.side.predicates)
        if len(parts) > 1 and subject.side.feed:
            self._flag_disagreements(subject, parts)
        if len(said) < len(subject.side.predicates):
            subject.blank = [predicate.id for predicate in subject.side.predicates if predicate.name not in said]
        if job.full:
            self.say_nothing(subject.key, subject.side, only, spare=unread, said=said)
        subject.end = len(statements)

    def say_nothing(
        self,
        key: str,
        side: Side,
        only: Collection[str | None] | None = None,
        *,
        spare: Collection[str] = (),
        said: Collection[str] = (),
    ) -> None:
        """In a full export, what is not said has ended. A cell that could not be read ends nothing."""
        job = self.job
        for predicate in side.predicates:
            name = predicate.name
            if (predicate.many or name not in said) and name not in spare and (only is None or name in only):
                self.statements.append(Statement(key, predicate, None, job.source, job.observed_at, implied=True))
                self.entries.append(None)

    def note(self, entry: Entry, column: str, cause: str, *, is_warning: bool = False) -> None:
        cells = dict(zip(self.job.plan.headers, entry[4] or (), strict=False))
        self.report.note(RowProblem(entry[3], column, cause, is_warning, entry[1], cells))

    def _part(self, subject: Subject, entry: Entry) -> Part | None:
        _, key, side, number, cells = entry
        parts, problems = self.job.plan.convert((number, cells)) if cells else ([], [])
        for problem in problems:
            subject.clean = False
            if not side:  # the row's first subject reports for the whole row
                self.note(entry, *problem)
        for part in parts:
            if part.key == key:
                subject.hints += part.hints
                return part
        subject.clean = False
        return None

    def _state(
        self,
        subject: Subject,
        entry: Entry,
        part: Part,
        only: Collection[str | None] | None,
        said: set[str],
        unread: set[str],
    ) -> None:
        job, add = self.job, self.statements.append
        predicates, adjusters, key = job.predicates, job.adjusters, subject.key
        try:
            source = job.source_named(part.source) if part.source else job.source
        except Refused as refusal:
            return self.note(entry, "source", str(refusal))
        confidence = None if part.confidence is None else whole_confidence(part.confidence)
        details = (
            source,
            part.observed_at or job.observed_at,
            part.record or "",
            confidence,
            part.valid_from,
            part.valid_to,
            False,
        )
        for name, value in part.cells:
            if value is None:
                if job.plan.mapping.shape != "wide":  # a row about nothing else says "nothing" in earnest
                    add(Statement(key, predicates[name], None, *details))
                continue
            if name in adjusters and not (value := self._adjusted(subject, entry, name, value)):
                unread.add(name)
                continue
            said.add(name)
            subject.stated += 1
            if only is None or name in only:
                add(tuple.__new__(Statement, (key, predicates[name], value, *details)))
            else:
                self.report.counts["confirmed"] += 1
        return None

    def _adjusted(self, subject: Subject, entry: Entry, name: str, value: Value) -> Value | None:
        try:
            return self.job.adjusters[name](value)
        except Refused as refusal:
            subject.clean = False
            self.note(entry, self.header_of(entry, name), str(refusal))
            return None

    def header_of(self, entry: Entry, name: str) -> str:
        columns = self.job.plan.subjects[entry[2]].columns
        return next((column.header for column in columns if column.name == name), self.job.plan.mapping.value)

    def _flag_disagreements(self, subject: Subject, parts: list[tuple[Entry, Part]]) -> None:
        facts: dict[tuple[str, object, object], list[tuple[str, Entry]]] = {}
        for entry, part in parts:
            for name, value in part.cells:
                if value and not self.job.predicates[name].many:
                    facts.setdefault((name, part.observed_at, part.valid_from), []).append((value.fact, entry))
        for (name, *_), given in facts.items():
            if len({fact for fact, _ in given}) > 1:
                subject.clean = False
                for _, entry in given:
                    self.note(entry, self.header_of(entry, name), _TWICE, is_warning=True)
