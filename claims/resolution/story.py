"""Step 1: each source's own story. Its claims, read report by report, become runs."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from .runs import Run, Span
from .timeline import Timeline
from .types import FOREVER, Claim, Rule


class Report:
    """What a source said at one instant, and what came of it."""

    __slots__ = ("at", "claims", "current", "decisive", "said", "scheduling", "spans")

    def __init__(self, claims: list[Claim]) -> None:
        self.at = claims[0].observed_at
        self.claims = claims
        self.said: list[tuple[Claim, Span]] = []  # each claim, with the span that it opened or confirmed
        self.spans: dict[Span, Claim] = {}  # those spans, each with its claim of the lowest id
        self.current: list[Span] = []  # those that stand at this instant
        self.scheduling: list[Span] = []  # those that are scheduled changes, or share a record with one
        self.decisive: list[Claim] = []  # claims that closed, scheduled, dropped or saved something, repeats or not

    def note(self, claim: Claim, span: Span) -> None:
        self.said.append((claim, span))
        if self.spans.setdefault(span, claim).id > claim.id:
            self.spans[span] = claim
        if claim is not span.claim:
            span.repeats.append(claim)
            span.confidence = max(span.confidence, claim.confidence)


class Story:
    """One source's claims about one slot."""

    __slots__ = ("_blank_beside", "_by_dates", "_scheduled", "_spans", "_timeline")

    def __init__(self) -> None:
        self._timeline = Timeline()
        self._spans: list[Span] = []
        self._by_dates: dict[tuple[str | None, datetime | None, datetime | None], Span] = {}
        self._scheduled: dict[str, list[Span]] = {}
        self._blank_beside = False  # the last new claim of nothing came with a value, as from a half-filled duplicate

    def read(self, claims: list[Claim]) -> Report:
        """Takes in the source's next report."""
        report = Report(claims)
        starts = self._read_dated(report)
        scheduling_records = self._drop_schedules(report) if self._scheduled else ()
        for start, span in starts.items():
            self._replace(start, span.claim, report)
        self._read_undated(report)
        if scheduling_records:
            report.scheduling = [
                span for claim, span in report.said if span.start > report.at or claim.record in scheduling_records
            ]
        return report

    def _open(self, claim: Claim) -> Span:
        span = self._by_dates[claim.fact, claim.valid_from, claim.valid_to] = Span(claim)
        self._spans.append(span)
        self._timeline.add(span)
        return span

    def _read_dated(self, report: Report) -> dict[datetime, Span]:
        """Returns a new span for each start that has one."""
        starts: dict[datetime, Span] = {}
        scheduled: dict[tuple[str, Span], Claim] = {}
        for claim in report.claims:
            if claim.valid_from:
                span = self._by_dates.get((claim.fact, claim.valid_from, claim.valid_to))
                if not span or span.void or self._timeline.silenced(span):
                    span = self._open(claim)
                    starts.setdefault(span.start, span)
                report.note(claim, span)
                if claim.record and span.start > report.at == span.claim.observed_at:
                    scheduled.setdefault((claim.record, span), claim)
        for (record, span), claim in scheduled.items():  # a change belongs to every record that first announced it
            self._scheduled.setdefault(record, []).append(span)
            report.decisive.append(claim)
        return starts

    def _drop_schedules(self, report: Report) -> set[str]:
        """Drops the changes that a restated record no longer has. Returns the records that had any."""
        records = set()
        for claim in report.claims:
            if claim.record in records or claim.record not in self._scheduled:
                continue
            pending = [span for span in self._scheduled.pop(claim.record) if not span.void and span.start > report.at]
            if pending:
                records.add(claim.record)
                self._scheduled[claim.record] = pending
            for span in pending:
                if span not in report.spans:
                    self._timeline.cancel(span, Rule.SCHEDULE_DROPPED, claim)
                    self._timeline.mark(span.start)
                    report.decisive.append(claim)
        return records

    def _replace(self, start: datetime, by: Claim, report: Report, beside: Iterable[Span] = ()) -> None:
        """Of the spans with this start, keeps only those in the report."""
        for span in self._timeline.starting_at(start):
            if span in report.spans:
                report.decisive.append(report.spans[span])
            else:
                self._timeline.cancel(span, Rule.REPLACED, by)
        self._timeline.mark(start, [span.fact for span in beside])

    def _read_undated(self, report: Report) -> None:
        timeline, at = self._timeline, report.at
        opened, blanks = None, []
        for claim in report.claims:
            if claim.valid_from:
                continue
            if claim.fact is None:
                blanks.append(claim)
                continue
            standing = timeline.standing(claim.fact, at)
            span = standing and self._confirmed_by(claim, standing)
            if not span:
                span = opened = self._open(claim)
                span.extends = standing
            report.note(claim, span)
        report.current = [span for span in report.spans if timeline.stands(span, at)]
        if opened:
            self._replace(at, opened.claim, report, beside=report.current)
        if report.current or blanks:
            self._close_the_missing(report, blanks)

    def _confirmed_by(self, claim: Claim, standing: Span) -> Span | None:
        """The span that an undated claim of a standing value repeats: none, if it brings a new end."""
        if claim.valid_to in (None, standing.claim.valid_to):
            return standing
        span = self._by_dates.get((claim.fact, None, claim.valid_to))
        return span if span and self._timeline.stands(span, claim.observed_at) else None

    def _close_the_missing(self, report: Report, blanks: list[Claim]) -> None:
        """A report about the present closes the standing values that it leaves out."""
        timeline, at = self._timeline, report.at
        facts = {span.fact for span in report.current}
        missing = timeline.has_value_besides(facts, at)
        if blanks:
            beside = bool(facts - {None})
            span = timeline.standing(None, at)
            if not span or ((missing or beside) and not self._blank_beside):
                span, missing, self._blank_beside = self._open(blanks[0]), True, beside
            for claim in blanks:
                report.note(claim, span)
            report.current.insert(0, span)
            facts.add(None)
            if span.claim is blanks[0]:
                self._replace(at, span.claim, report, beside=report.current)
        if missing:
            by = report.spans[report.current[0]]
            timeline.silence(facts, by)
            report.decisive.append(by)

    def runs(self) -> list[Run]:
        """Ends each span, and joins renewals to what they renew. A void span is a run without length."""
        runs: list[Run] = []
        run_of: dict[Span | None, Run] = {}
        renewable: dict[tuple[str | None, datetime], Span] = {}
        for span in sorted(self._spans, key=attrgetter("start")):
            before = None
            if not span.void:
                span.closure = self._timeline.closure(span)
                span.end = span.closure.at if span.closure else FOREVER
                before = span.extends
                last = renewable.get((span.fact, span.start))
                if last and last.claim.observed_at <= span.claim.observed_at:
                    before = last
                if span.closure and span.closure.rule == Rule.EXPIRED:
                    renewable[span.fact, span.end] = span
            run = run_of.get(before)
            if run and span.start <= run.own_end:
                run.add(span)
            else:
                runs.append(run := Run(span, span.claim.source))
            if not span.void:
                run_of[span] = run
        return runs


def _reading_order(claim: Claim) -> tuple[int, datetime, datetime, int]:
    return claim.source, claim.observed_at, claim.valid_to or FOREVER, claim.id


def reports_by_source(claims: Iterable[Claim]) -> Iterator[list[list[Claim]]]:
    for _, own in groupby(sorted(claims, key=_reading_order), attrgetter("source")):
        yield [list(report) for _, report in groupby(own, attrgetter("observed_at"))]


def tell(claims: Iterable[Claim]) -> list[Run]:
    """The runs of every source."""
    runs = []
    for reports in reports_by_source(claims):
        story = Story()
        for report in reports:
            story.read(report)
        runs += story.runs()
    return runs
