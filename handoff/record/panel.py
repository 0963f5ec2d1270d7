"""The handoff panel: what is unsure about a record, what has changed and what will."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from claims.evidence.sightings import Reasserted
from claims.evidence.voices import Voice
from claims.models import Predicate
from claims.reading import Fact
from claims.resolution import REMOVED, Ending, Standing
from claims.sources import TEAM_SOURCE
from handoff.record.labels import by_predicate
from handoff.record.lines import Line, Lines, listed

RECENT = timedelta(days=30)

_KEPT_DOWN_BY = {"end": "ended", "correct": "corrected", "settle": "overruled", "suppress": "suppressed"}


class Insistence(NamedTuple):
    """A value that does not hold, and that its sources go on sending."""

    predicate: Predicate
    text: str
    sources: list[str]
    state: str
    times: int  # 0 where they were not counted
    last_seen: datetime
    why: str
    target: str

    @property
    def senders(self) -> str:
        return f"{listed(self.sources)} still {'send' if len(set(self.sources)) > 1 else 'sends'}"


class Change(NamedTuple):
    at: datetime
    predicate: Predicate
    before: str
    after: str
    sources: str
    why: str


@dataclass
class Panel:
    contests: list[list[Line]]
    insistences: list[Insistence]
    dissent: list[Line]
    stale: list[Line]
    scheduled: list[Change]
    recent: list[Change]
    unchecked: list[tuple[Predicate, str]]  # with too long a history to look for insistences in


def insistences(
    lines: Lines, standing: list[Fact], counted: dict[int, list[Reasserted]], at: datetime
) -> Iterator[Insistence]:
    """`lines.evidence` must hold the runs that their sources still give, and the suppressions that were counted."""
    evidence, stands = lines.evidence, {(fact.predicate_id, fact.fact) for fact in standing}
    told: set[tuple[int, str | None]] = set()

    def insistence(entry_id: int, senders: list[Reasserted], state: str) -> Insistence:
        entry = evidence.entries[entry_id]
        predicate = lines.labels.predicates[entry.predicate_id]
        return Insistence(
            predicate,
            lines.labels.text(entry),
            [sender.source for sender in senders],
            state,
            sum(sender.times for sender in senders),
            max(sender.last_at for sender in senders),
            lines.addresses.why(predicate, entry_id),
            lines.addresses.target(predicate, entry_id),
        )

    for suppression_id, senders in counted.items():
        entry = evidence.entries.get(suppression_id)
        if entry and not entry.taken_back_at and (entry.valid_from or at) <= at and _is_usable(entry.fact):
            told.add((entry.predicate_id, entry.fact))
            yield insistence(suppression_id, senders, "suppressed")

    for predicate_id, runs in evidence.runs.items():
        kept_down: dict[str | None, list[tuple[Voice, str, Reasserted]]] = {}
        for voice in evidence.voices(run for run in runs if (predicate_id, run.fact) not in stands | told):
            since, state = _kept_down(voice, lines, at)
            is_sent = voice.entry.source not in (None, TEAM_SOURCE)
            if is_sent and since and voice.last_seen > since and _is_usable(voice.entry.fact):
                sent = Reasserted(voice.entry.speaker, sum(time > since for time in voice.deliveries), voice.last_seen)
                kept_down.setdefault(voice.entry.fact, []).append((voice, state, sent))
        for found in kept_down.values():
            yield insistence(found[0][0].entry.id, [sent for _, _, sent in found], found[0][1])


def _is_usable(fact: str | None) -> bool:
    return fact is not None and not fact.startswith(REMOVED)


def _kept_down(voice: Voice, lines: Lines, at: datetime) -> tuple[datetime | None, str]:
    """Since when a source has had reason to stop sending its value, and in a word why."""
    run = voice.run
    for hidden in run.hidden if run else ():
        if hidden.valid_from <= at < hidden.valid_to and (decision := lines.evidence.entries.get(hidden.decision)):
            return decision.recorded_at, _KEPT_DOWN_BY[hidden.action]
    return (run.end, "superseded") if run and run.end <= at else (None, "")


def is_stale(line: Line, at: datetime) -> bool:
    after, seen = line.predicate.stale_after, line.last_seen
    return bool(after and seen and line.fact.standing == Standing.ASSERTED and seen + after < at)


def changes(lines: Lines, periods: list[Fact], after: datetime, until: datetime, *, most: int | None) -> list[Change]:
    """The latest times in (after, until] at which a field's answer becomes another, oldest first.

    `periods` are those that hold at any time from `after` to `until`.
    """
    grouped, found = by_predicate(periods), []
    edges = {(edge, fact.predicate_id) for fact in periods for edge in (fact.valid_from, fact.valid_to)}
    for at, predicate_id in sorted(edge for edge in edges if after < edge[0] <= until)[-(most or 0) :]:
        predicate, facts = lines.labels.predicates[predicate_id], grouped[predicate_id]
        old = [fact for fact in facts if fact.valid_to == at or (not predicate.many and _spans(fact, at))]
        new = [fact for fact in facts if fact.valid_from == at or (not predicate.many and _spans(fact, at))]
        before, now = lines.labels.answer(old), lines.labels.answer(new)
        # Without a successor, only an end is told: what took over is withheld, or beyond what was read.
        if before != now and (new or all(fact.ending == Ending.ENDED for fact in old)):
            voices = (voice for fact in new if fact.valid_from == at for voice in lines.evidence.behind(fact, at))
            why = lines.addresses.why(predicate, (new or old)[0].claims[0], at)
            found.append(Change(at, predicate, before, now, listed(voice.entry.speaker for voice in voices), why))
    return found


def _spans(fact: Fact, at: datetime) -> bool:
    return fact.valid_from < at < fact.valid_to
