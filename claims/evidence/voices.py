"""Who stands behind a value, and when they last said it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from claims.evidence.entries import Entry, entries_by_id
from claims.evidence.sightings import Deliveries, first_and_newest
from claims.evidence.stories import stands_at
from claims.reading import Fact
from claims.resolution import RunView


class Voice(NamedTuple):
    """One source, or one person's correction, saying one value."""

    entry: Entry  # the claim or correction with which it began
    run: RunView | None  # None where the field was not resolved
    last_seen: datetime
    deliveries: list[datetime]  # of imports that repeated it


class Evidence:
    """Reads, in a fixed number of queries, the entries behind some beliefs and runs of one record."""

    def __init__(
        self,
        group: list[int],
        known_at: datetime | None,
        facts: Iterable[Fact],
        runs: dict[int, list[RunView]],
        also: Iterable[int] = (),
    ) -> None:
        self.runs = runs
        ids = {*also, *(claim for fact in facts for claim in first_and_newest(fact.claims))}
        ids.update(entry for of_field in runs.values() for run in of_field for entry in _named_by(run))
        self.entries = entries_by_id(group, known_at, ids)
        self._deliveries = Deliveries(group, known_at)

    def behind(self, fact: Fact, at: datetime) -> list[Voice]:
        """Those who give this value for that time, one voice a source, the earliest first."""
        runs = [run for run in self.runs.get(fact.predicate_id, ()) if run.fact == fact.fact and stands_at(run, at)]
        voices = self.voices(runs) or [
            self._voice([self.entries[claim]], None, fact.valid_to)
            for claim in first_and_newest(fact.claims)
            if claim in self.entries
        ]
        by_speaker: dict[str, Voice] = {}
        for voice in voices:
            first = by_speaker.setdefault(voice.entry.speaker, voice)
            by_speaker[voice.entry.speaker] = first._replace(last_seen=max(first.last_seen, voice.last_seen))
        return list(by_speaker.values())

    def voices(self, runs: Iterable[RunView]) -> list[Voice]:
        """Those of the runs that the gate shows."""
        return [
            self._voice(
                [self.entries[claim] for claim in first_and_newest(run.claims) if claim in self.entries],
                run,
                run.own_end,
            )
            for run in runs
            if run.claims[0] in self.entries
        ]

    def _voice(self, entries: list[Entry], run: RunView | None, until: datetime) -> Voice:
        deliveries = self._deliveries.repeating(entries[0], until)
        seen = [*deliveries[-1:], run and run.last_seen, *(entry.sighted_at or entry.observed_at for entry in entries)]
        return Voice(entries[0], run, max(filter(None, seen)), deliveries)


def _named_by(run: RunView) -> Iterator[int]:
    yield from first_and_newest(run.claims)
    yield from (hidden.decision for hidden in run.hidden)
    yield from filter(None, (run.closure and run.closure.by, run.suppressed_by))
