"""Takes one slot's claims through their stories, the closing between sources and people's decisions."""

from collections.abc import Sequence

from .closing import close_between_sources, meet_corrections
from .decisions import End, Settle, correction_runs, is_left_out, suppressions
from .runs import Run
from .story import tell
from .types import Action, Claim, Decision, Hidden


def work_out(claims: Sequence[Claim], decisions: Sequence[Decision], epsilon: int) -> list[Run]:
    """Every run, closed and hidden as the rules say. Suppressed claims are left out."""
    if decisions:
        return _Slot(claims, decisions, epsilon).runs()
    runs = tell(claims)
    close_between_sources(runs, epsilon)
    return runs


def suppressed_runs(claims: Sequence[Claim], decisions: Sequence[Decision]) -> list[tuple[Run, Hidden]]:
    """The runs that a suppression keeps down, as their sources tell them."""
    suppressed = suppressions(decisions)
    if not suppressed:
        return []
    sources = {claim.source for claim in claims if claim.fact in suppressed}
    runs = tell(claim for claim in claims if claim.source in sources) + correction_runs(decisions)
    return [(run, suppressed[run.fact]) for run in runs if run.fact in suppressed]


class _Slot:
    def __init__(self, claims: Sequence[Claim], decisions: Sequence[Decision], epsilon: int) -> None:
        self._claims = claims
        self._decisions = sorted(decisions)
        self._epsilon = epsilon
        self._aimed: list[End | Settle] = []
        # A repeat counts as known from the moment that the claim it first confirmed was.
        self._arrival = {decision.id: decision.id for decision in decisions}
        for claim in sorted(claims, key=lambda claim: (claim.repeats is not None, claim.id)):
            self._arrival[claim.id] = self._arrival.get(claim.repeats, claim.repeats) if claim.repeats else claim.id

    def runs(self) -> list[Run]:
        for index, decision in enumerate(self._decisions):
            if decision.action in (Action.END, Action.SETTLE):
                known = [claim for claim in self._claims if self._arrival[claim.id] < decision.id]
                earlier = self._decisions[:index]
                if decision.action == Action.END:
                    told, corrections = _tell_unsuppressed(known, earlier)
                    self._aimed.append(End(decision, told + corrections))
                else:
                    self._aimed.append(Settle(decision, self._decide(known, earlier)))
        return self._decide(self._claims, self._decisions)

    def _arrival_of(self, run: Run) -> int:
        return min(self._arrival[claim.id] for claim in run.claims())

    def _decide(self, claims: Sequence[Claim], decisions: list[Decision]) -> list[Run]:
        told, corrections = _tell_unsuppressed(claims, decisions)
        close_between_sources(told, self._epsilon)
        if corrections:
            meet_corrections(corrections, told, self._arrival_of, self._epsilon)
        runs = told + corrections
        arrivals = [(self._arrival_of(run), run) for run in runs]
        for id, action, _, start, end in decisions:
            if action == Action.CORRECT:
                hidden = Hidden(start, end, id, action)
                for arrived, run in arrivals:
                    if arrived < id and run.start < end and start < run.own_end:
                        run.hide(hidden)
        suppressed = suppressions(decisions)
        for aimed in self._aimed:
            aimed.apply(runs, suppressed)
        for run in runs:
            if run.fact in suppressed:
                run.hide(suppressed[run.fact])
        return runs


def _tell_unsuppressed(claims: Sequence[Claim], decisions: list[Decision]) -> tuple[list[Run], list[Run]]:
    """The sources' runs and the corrections' runs."""
    suppressed = suppressions(decisions)
    return (
        tell(c for c in claims if not is_left_out(c.fact, c.valid_from or c.observed_at, suppressed)),
        [run for run in correction_runs(decisions) if not is_left_out(run.fact, run.start, suppressed)],
    )
