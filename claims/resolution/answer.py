"""Step 3: the answer. The runs that stand become periods, each value with its standing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import itemgetter

from .runs import Run, Span
from .slot import suppressed_runs, work_out
from .succession import plain_periods
from .types import DEFAULT_EPSILON, FOREVER, REMOVED, Claim, Decision, Ending, Period, Standing

Stretch = tuple[datetime, datetime, Span, Run]

_HOLDING = (Standing.ASSERTED, Standing.CONTESTED, Standing.REMOVED)
_BY_START_THEN_FACT = itemgetter(2, 0)


def resolve(claims: Sequence[Claim], decisions: Sequence[Decision], epsilon: int = DEFAULT_EPSILON) -> list[Period]:
    """The periods of one slot, by start and then by value. The order of the input does not matter."""
    periods = None if decisions else plain_periods(claims)
    return by_the_full_rules(claims, decisions, epsilon) if periods is None else periods


def by_the_full_rules(claims: Sequence[Claim], decisions: Sequence[Decision], epsilon: int) -> list[Period]:
    runs = work_out(claims, decisions, epsilon)
    periods = _periods(((start, end, span, run) for run in runs for start, end, span in run.visible()), epsilon)
    for_fact: dict[str | None, list[Stretch]] = defaultdict(list)
    for run, suppression in suppressed_runs(claims, decisions):
        for span in run.spans:
            if (start := max(span.start, suppression.valid_from)) < span.end:
                for_fact[run.fact].append((start, span.end, span, run))
    for stretches in for_fact.values():
        periods += [period._replace(standing=Standing.SUPPRESSED) for period in _periods(stretches, epsilon)]
    periods.sort(key=_BY_START_THEN_FACT)
    return periods


class _Value:
    """A value that stands at the instant that the sweep has reached, and the period that it is in."""

    __slots__ = ("claims", "confidences", "dated", "fact", "since", "standing", "stretches")

    def __init__(self, fact: str) -> None:
        self.fact = fact
        self.stretches: dict[Span, bool] = {}  # whether each has a real start date
        self.confidences: dict[int, int] = {}  # how many stretches have each
        self.standing: Standing | None = None
        self.claims: list[int] = []

    def enter(self, start: datetime, span: Span, run: Run) -> None:
        self.stretches[span] = run.dated or start > span.start or span.claim.valid_from is not None
        self.confidences[run.confidence] = self.confidences.get(run.confidence, 0) + 1

    def leave(self, span: Span, run: Run) -> None:
        del self.stretches[span]
        self.confidences[run.confidence] -= 1
        if not self.confidences[run.confidence]:
            del self.confidences[run.confidence]

    def begin(self, at: datetime, standing: Standing) -> None:
        self.since, self.standing = at, standing
        self.claims = [span.claim.id for span in self.stretches]
        self.dated = any(self.stretches.values())


def _periods(stretches: Iterable[Stretch], epsilon: int) -> list[Period]:
    events: dict[datetime, tuple[list[tuple[str, Span, Run]], ...]] = defaultdict(lambda: ([], []))
    for start, end, span, run in stretches:
        if run.fact is not None:
            events[start][0].append((run.fact, span, run))
            events[end][1].append((run.fact, span, run))
    periods = []
    values: dict[str, _Value] = {}
    for at in sorted(events):
        entering, leaving = events[at]
        for fact, span, run in leaving:
            values[fact].leave(span, run)
        for fact, span, run in entering:
            if fact not in values:
                values[fact] = _Value(fact)
            values[fact].enter(at, span, run)
        standings = _standings(values, epsilon)
        # The values that take over here: those that begin to hold, and those that hold through a new run.
        successors = {fact for fact, _, run in entering if run.start == at and standings[fact] in _HOLDING}
        successors.update(f for f, now in standings.items() if now in _HOLDING and values[f].standing not in _HOLDING)
        for fact, value in list(values.items()):
            now = standings.get(fact)
            if now == value.standing:
                continue
            if value.standing:
                ids, ending = tuple(sorted(set(value.claims))), _ending(at, now, bool(successors))
                periods.append(Period(fact, value.standing, value.since, at, ids, value.dated, ending))
            if now:
                value.begin(at, now)
            else:
                del values[fact]
        for fact, span, _ in entering:
            values[fact].claims.append(span.claim.id)
    return periods


def _standings(values: dict[str, _Value], epsilon: int) -> dict[str, Standing]:
    standings, confidence = {}, {}
    for fact, value in values.items():
        if value.stretches:
            if fact.startswith(REMOVED):
                standings[fact] = Standing.REMOVED
            else:
                standings[fact], confidence[fact] = Standing.OUTRANKED, max(value.confidences)
    if confidence:
        floor = max(confidence.values()) - epsilon
        best = [fact for fact, own in confidence.items() if own >= floor]
        for fact in best:
            standings[fact] = Standing.CONTESTED if len(best) > 1 else Standing.ASSERTED
    return standings


def _ending(at: datetime, now: Standing | None, succeeded: bool) -> Ending:
    if at == FOREVER:
        return Ending.OPEN
    if now in _HOLDING:
        return Ending.CONTINUES
    return Ending.SUPERSEDED if now or succeeded else Ending.ENDED
