"""Two stand-ins for the store, each holding one slot: one keeps every claim, the other drops unneeded repeats."""

from datetime import UTC, datetime
from itertools import count

from claims.resolution import (
    ALWAYS,
    CERTAIN,
    FOREVER,
    Action,
    Claim,
    Decision,
    Standing,
    ends_again,
    explain,
    repeats,
    resolve,
)


def day(text):
    """A date, or a month and day in 2025."""
    if not isinstance(text, str):
        return text
    return datetime.fromisoformat(text if len(text) > 5 else f"2025-{text}").replace(tzinfo=UTC)


class KeepsAll:
    def __init__(self):
        self.claims, self.decisions = [], []
        self.ids = count(1)
        self.sources = {}

    def draft(self, fact, seen, start=None, end=None, *, source="crm", record="", confidence=0.8):
        source = self.sources.setdefault(source, len(self.sources) + 1)
        return Claim(0, source, record, fact, round(confidence * CERTAIN), day(seen), day(start), day(end))

    def claim(self, *args, **kwargs):
        return self.write([self.draft(*args, **kwargs)])[0]

    def report(self, seen, *facts, **kwargs):
        return self.write([self.draft(fact, seen, **kwargs) for fact in facts])

    def write(self, drafts):
        new = [draft._replace(id=next(self.ids)) for draft in drafts]
        found = repeats(self.claims + new)
        self.claims += [claim._replace(repeats=found[claim.id].of) if claim.id in found else claim for claim in new]
        return [claim.id for claim in new]

    def decide(self, action, fact, start, end=None):
        self.decisions.append(Decision(next(self.ids), action, fact, day(start) or ALWAYS, day(end) or FOREVER))
        return self.decisions[-1].id

    def end(self, fact, at):
        return self.decide(Action.END, fact, at)

    def suppress(self, fact, since=None):
        return self.decide(Action.SUPPRESS, fact, since)

    def correct(self, fact, start, end=None):
        return self.decide(Action.CORRECT, fact, start, end)

    def settle(self, fact, at):
        return self.decide(Action.SETTLE, fact, at)

    def retract(self, id):
        self.claims = [claim for claim in self.claims if id not in (claim.id, claim.repeats)]
        self.decisions = [decision for decision in self.decisions if decision.id != id]

    def periods(self):
        return resolve(self.claims, self.decisions)

    def at(self, *days):
        """The values that hold on each day, joined by "+"."""
        return ["+".join(holding(self.periods(), day(text))) for text in days]

    def run(self, id):
        (view,) = [view for view in explain(self.claims, self.decisions) if id in view.claims]
        return view

    def ends_again(self, fact, at):
        return ends_again(self.claims, self.decisions, fact, day(at))


class DropsRepeats(KeepsAll):
    def __init__(self):
        super().__init__()
        self.sightings = {}

    def write(self, drafts):
        sightings = [claim._replace(id=next(self.ids)) for claim in self.sightings.values()]
        new = [draft._replace(id=next(self.ids)) for draft in drafts]
        found = repeats(self.claims + sightings + new)
        for claim in sightings + new:
            if claim.id not in found:
                self.claims.append(claim)
            elif found[claim.id].needed:
                self.claims.append(claim._replace(repeats=claim.repeats or found[claim.id].of))
        for claim in new:
            if repeat := found.get(claim.id):
                last = self.sightings.get(repeat.of)
                if not last or last.observed_at < claim.observed_at:
                    self.sightings[repeat.of] = claim._replace(repeats=repeat.of)
        return [claim.id for claim in new]

    def retract(self, id):
        super().retract(id)
        self.sightings.pop(id, None)


def holding(periods, at):
    return sorted(
        period.fact
        for period in periods
        if period.valid_from <= at < period.valid_to and period.standing in (Standing.ASSERTED, Standing.CONTESTED)
    )
