"""Why the answer is what it is."""

from collections.abc import Sequence
from datetime import datetime

from .runs import Run
from .slot import suppressed_runs, work_out
from .types import DEFAULT_EPSILON, Action, Claim, Decision, Hidden, RunView


def explain(claims: Sequence[Claim], decisions: Sequence[Decision], epsilon: int = DEFAULT_EPSILON) -> list[RunView]:
    """Every run of one slot, by start. Each claim is in exactly one of them."""
    views = [_view(run) for run in work_out(claims, decisions, epsilon)]
    told = {id: index for index, view in enumerate(views) for id in view.claims + view.repeats}
    for run, suppression in suppressed_runs(claims, decisions):
        run.hide(suppression)
        view = _view(run)
        left_out = [claim for claim in run.claims() if claim.id not in told]
        home = next((told[claim.id] for claim in run.claims() if claim.id in told), None)
        if home is None:
            views.append(view._replace(suppressed_by=suppression.decision))
        elif left_out:  # the run began before its suppression, and its source went on sending it
            repeats = views[home].repeats + tuple(claim.id for claim in left_out)
            views[home] = views[home]._replace(
                repeats=repeats, last_seen=view.last_seen, suppressed_by=suppression.decision
            )
    return sorted(views, key=lambda view: (view.start, view.claims))


def _view(run: Run) -> RunView:
    hidden = _hidden(run)
    return RunView(
        source=run.source,
        fact=run.fact,
        claims=tuple(span.claim.id for span in run.spans),
        repeats=tuple(claim.id for span in run.spans for claim in span.repeats),
        confidence=run.confidence,
        dated=run.dated,
        start=run.start,
        own_end=run.own_end,
        end=run.end,
        closure=run.closure,
        hidden=hidden,
        suppressed_by=next((stretch.decision for stretch in hidden if stretch.action == Action.SUPPRESS), None),
        last_seen=None if run.source is None else max(claim.observed_at for claim in run.claims()),
    )


def _hidden(run: Run) -> tuple[Hidden, ...]:
    """What each decision hides of the run's own extent, joined across its renewals."""
    by_decision: dict[int, list[Hidden]] = {}
    for span in run.spans:
        for hidden in span.hidden:
            start, end = max(hidden.valid_from, span.start), min(hidden.valid_to, span.end)
            stretches = by_decision.setdefault(hidden.decision, [])
            if stretches and start <= stretches[-1].valid_to:
                stretches[-1] = stretches[-1]._replace(valid_to=max(end, stretches[-1].valid_to))
            elif start < end:
                stretches.append(hidden._replace(valid_from=start, valid_to=end))
    return tuple(sorted(stretch for stretches in by_decision.values() for stretch in stretches))


def ends_again(
    claims: Sequence[Claim], decisions: Sequence[Decision], fact: str, at: datetime, epsilon: int = DEFAULT_EPSILON
) -> int | None:
    """The id of the End that already ended the period which an End of `fact` at `at` would hit, if there is one."""
    runs = [run for run in work_out(claims, decisions, epsilon) if run.fact == fact]
    stops = at  # where the value stops standing, from `at` on
    for start, end in sorted((start, end) for run in runs for start, end, _ in run.visible()):
        if start < at or at < start <= stops:
            stops = max(stops, end)
    ends = [
        hidden.decision
        for run in runs
        for hidden in _hidden(run)
        if hidden.action == Action.END
        and stops < min(hidden.valid_to, run.end)
        and (hidden.valid_from == stops or (hidden.valid_from < at == stops and not _stands_until(runs, at)))
    ]
    return max(ends, default=None)


def _stands_until(runs: list[Run], at: datetime) -> bool:
    return any(start < at <= end for run in runs for start, end, _ in run.visible())
