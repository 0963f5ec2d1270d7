"""What decisions hide. An End or a Settle is aimed at the runs as they were known, and follows their claims."""

from collections.abc import Iterable
from datetime import datetime

from .runs import Run, Span
from .types import DEFAULT_CONFIDENCE, FOREVER, Action, Claim, Closure, Decision, Hidden, Rule

Suppressions = dict[str | None, Hidden]


def suppressions(decisions: Iterable[Decision]) -> Suppressions:
    """For each suppressed fact, the suppression that reaches back furthest."""
    found: Suppressions = {}
    for decision in decisions:
        if decision.action == Action.SUPPRESS:
            hidden = Hidden(decision.valid_from, FOREVER, decision.id, Action.SUPPRESS)
            found[decision.fact] = min(hidden, found.get(decision.fact, hidden))
    return found


def is_left_out(fact: str | None, start: datetime, suppressed: Suppressions) -> bool:
    return fact in suppressed and start >= suppressed[fact].valid_from


def correction_runs(decisions: Iterable[Decision]) -> list[Run]:
    """The person's own run for each correction to a value."""
    runs = []
    for id, action, fact, start, end in decisions:
        if action == Action.CORRECT and fact is not None:
            span = Span(Claim(id, 0, "", fact, DEFAULT_CONFIDENCE, start, start, end))
            span.closure = Closure(end, Rule.EXPIRED, id) if end < FOREVER else None
            runs.append(Run(span, None))
    return runs


class End:
    """An End, with the claims that it hit and those that it spared."""

    def __init__(self, decision: Decision, runs_then: list[Run]) -> None:
        self._decision = decision
        self._hit: set[int] = set()
        self._spared: set[int] = set()
        at = decision.valid_from
        said_otherwise: dict[int | None, datetime] = {}
        for run in runs_then:
            if run.fact != decision.fact and (since := max(run.start, at)) < run.own_end:
                said_otherwise[run.source] = min(since, said_otherwise.get(run.source, FOREVER))
        for run in runs_then:
            if run.fact == decision.fact:
                came_back = said_otherwise.get(run.source, FOREVER) < run.start
                for span in run.spans:
                    spared = came_back or (span.claim.valid_from is not None and span.start > at)
                    (self._spared if spared else self._hit).update(claim.id for claim in span.claims())

    def apply(self, runs: list[Run], suppressed: Suppressions) -> None:
        id, action, fact, at, _ = self._decision
        for run in runs:
            if run.fact != fact:
                continue
            hidden: set[Span] = set()
            for span in run.spans:
                claims = span.claims()
                hit = [claim.observed_at for claim in claims if claim.id in self._hit]
                if not hit and (span.extends not in hidden or span.claim.id in self._spared):
                    continue
                # Two runs become one if what stood between them is suppressed: the spared one stays spared.
                last = max(hit, default=span.start)
                until = min(
                    (c.observed_at for c in claims if c.id in self._spared and c.observed_at > last), default=FOREVER
                )
                if until == FOREVER:
                    hidden.add(span)
                if at < min(until, span.end):
                    span.hidden.append(Hidden(at, until, id, action))


class Settle:
    """A Settle, with the claims of its rivals. It has none if its winner is gone."""

    def __init__(self, decision: Decision, runs_then: list[Run]) -> None:
        self._decision = decision
        at = decision.valid_from
        standing = [run for run in runs_then if any(start <= at < end for start, end, _ in run.visible())]
        self._since = min((run.start for run in standing if run.fact == decision.fact), default=FOREVER)
        self._rivals = {claim.id for run in standing if run.fact not in (decision.fact, None) for claim in run.claims()}

    def apply(self, runs: list[Run], suppressed: Suppressions) -> None:
        id, action, fact, _, _ = self._decision
        lapses = suppressed[fact].valid_from if fact in suppressed else FOREVER
        if self._since < lapses:
            for run in runs:
                if any(claim.id in self._rivals for claim in run.claims()):
                    run.hide(Hidden(self._since, lapses, id, action))
