"""Step 2: which runs close the runs of other sources."""

from bisect import bisect_right
from collections.abc import Callable
from datetime import datetime
from heapq import heappop, heappush
from itertools import groupby
from operator import attrgetter

from .runs import Run
from .types import Action, Closure, Hidden, Rule

# By source, then by value, the least confident first: a new run looks only at those that it may close.
Open = dict[int | None, dict[str | None, list[tuple[int, int, Run]]]]


def closing_rule(new: Run, old: Run, epsilon: int) -> Rule | None:
    """The rule by which `new` closes `old`, a run of another value."""
    if not old.start <= new.start < old.end:
        return None
    if new.confidence - old.confidence > epsilon:
        return Rule.MORE_CONFIDENT
    if new.dated and new.start > old.start and old.confidence - new.confidence <= epsilon:
        return Rule.NEWER_DATED
    return None


def close_between_sources(runs: list[Run], epsilon: int) -> None:
    if not runs or runs[0].source == runs[-1].source:  # runs come source by source
        return
    open_runs: Open = {}
    for _, group in groupby(sorted(_with_a_value(runs), key=attrgetter("start")), attrgetter("start")):
        starting = list(group)
        for run in starting:
            _close_rivals(run, open_runs, epsilon)
        for run in starting:
            heappush(open_runs.setdefault(run.source, {}).setdefault(run.fact, []), (run.confidence, run.id, run))
        if len(starting) > 1:
            for run in starting:
                _close_rivals(run, open_runs, epsilon)


def _with_a_value(runs: list[Run]) -> list[Run]:
    return [run for run in runs if run.fact is not None and run.start < run.own_end]


def _close_rivals(new: Run, open_runs: Open, epsilon: int) -> None:
    for source, by_fact in open_runs.items():
        if source == new.source:
            continue
        for fact, rivals in list(by_fact.items()):
            while rivals and fact != new.fact:
                old = rivals[0][2]
                if rule := closing_rule(new, old, epsilon):
                    old.close(Closure(new.start, rule, new.id))
                elif new.start < old.end:
                    break
                heappop(rivals)
            if not rivals:
                del by_fact[fact]


def meet_corrections(corrections: list[Run], runs: list[Run], arrival: Callable[[Run], int], epsilon: int) -> None:
    """Lets each correction and the runs that arrived after it close one another."""
    arrivals = [(arrival(run), run) for run in _with_a_value(runs)]
    follows = _followed_values(runs)
    for correction in corrections:
        later = [run for arrived, run in arrivals if arrived > correction.id and run.fact != correction.fact]
        for run in later:
            if closing_rule(correction, run, epsilon):
                run.hide(Hidden(correction.start, correction.own_end, correction.id, Action.CORRECT))
        for run in later:
            if rule := closing_rule(run, correction, epsilon):
                correction.close(Closure(run.start, rule, run.id))
            elif run.start >= correction.start and correction.fact in follows(run):
                correction.close(Closure(run.start, Rule.CAUGHT_UP, run.id))


def _followed_values(runs: list[Run]) -> Callable[[Run], set[str | None]]:
    """Gives, for a run, the values that its source said last before it."""
    ending: dict[tuple[int, datetime], set[str | None]] = {}
    for run in runs:
        if run.source is not None and run.start < run.own_end:
            ending.setdefault((run.source, run.own_end), set()).add(run.fact)
    ends = sorted(ending)

    def follows(run: Run) -> set[str | None]:
        index = bisect_right(ends, (run.source, run.start))
        return ending[ends[index - 1]] if index and ends[index - 1][0] == run.source else set()

    return follows
