"""Carries an operation out, or says what it would do: by doing it, reading the result and rolling back."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby, pairwise
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from access.audit import logged_last
from access.models import User
from claims.evidence.entries import Entry, newest_entries
from claims.evidence.periods import Bounds, periods_within, rewritten_since
from claims.evidence.voices import Evidence
from claims.known_time import TICK
from claims.reading import HOLDING, NOW, Fact
from claims.resolution import FOREVER
from claims.subjects import group_ids
from claims.values import Value
from claims.writing import open_write
from handoff.moment import day_or_time
from handoff.record.labels import Gist, Labels, gist, is_contested
from handoff.record.lines import listed
from handoff.record.operations import Act, Operation
from handoff.record.reasons import quoted
from handoff.record.target import Target

_MOST_PERIODS = 300
_MOST_SENTENCES = 8
_MOST_ENTRIES = 10


class Done(NamedTuple):
    began_at: datetime
    entries: list[Entry]  # what it stored

    @property
    def undoable(self) -> list[int]:
        """The entries to retract in order to undo it. A retraction or a lift cannot be."""
        return [] if any(entry.targets for entry in self.entries) else [entry.id for entry in self.entries]


class Stretch(NamedTuple):
    start: datetime
    end: datetime
    before: list[Fact]
    after: list[Fact]

    @property
    def answers(self) -> tuple[Gist, Gist]:
        return gist(self.before), gist(self.after)

    @property
    def changes(self) -> bool:
        return self.answers[0] != self.answers[1]


class Effect(NamedTuple):
    sentence: str
    changes: bool


@logged_last()
def carry_out(*, operation: Operation, by: User) -> Done:
    subject, predicate = operation.target.subject, operation.target.predicate
    value = operation.cleaned_data.get("value")
    with open_write() as write:
        # An operation may be several writes. They take no lock that is not already held, so none can deadlock.
        write.lock(ids=[subject.id], keys=[value.fact] if predicate.is_reference and isinstance(value, Value) else [])
        operation.apply(Act(write.known_at, by))
    made = newest_entries(group_ids(subject), None, most=_MOST_ENTRIES, predicate=predicate.id, after=next(write.ids))
    return Done(write.known_at, made)


@logged_last()
def rehearse(*, operation: Operation, by: User) -> list[Effect]:
    """Refuses as the operation would. Nothing is kept."""
    effects = list(_effects(operation.target, carry_out(operation=operation, by=by)))
    transaction.set_rollback(True)
    return effects


def _effects(target: Target, done: Done) -> Iterator[Effect]:
    before, after = _before_and_after(target, done.began_at)
    labels = Labels({target.predicate.id: target.predicate}, NOW, [*before, *after])
    evidence = Evidence(group_ids(target.subject), None, [*before, *after], {})
    stretches = _stretches(before, after)
    told = [
        stretch
        for index, stretch in enumerate(stretches)
        if stretch.changes or (stretch.after and any(near.changes for near in stretches[max(index - 1, 0) : index + 2]))
    ]
    if not told:
        yield Effect(f"{target.predicate.label} will show the same as now, for every date.", changes=False)

    def sources(facts: list[Fact]) -> str:
        return listed(voice.entry.speaker for fact in facts for voice in evidence.behind(fact, fact.valid_from))

    for stretch in told[:_MOST_SENTENCES]:
        old, new = (quoted(labels.answer(facts) or "nothing") for facts in (stretch.before, stretch.after))
        if is_contested(stretch.after):
            rivals = " and ".join(f"{quoted(labels.text(fact))} ({sources([fact])})" for fact in stretch.after[:4])
            outcome = f"will {'' if stretch.changes else 'still '}be contested between {rivals}"
            outcome += ", as neither is clearly more credible" if stretch.changes else ""
        elif not stretch.changes:
            outcome = f"will still show {new}"
        elif stretch.before:
            outcome = f"will show {new} instead of {old} ({sources(stretch.before) or 'as now'})"
        else:
            outcome = f"will show {new}"
        yield Effect(f"{_when(stretch, done.began_at)}, {target.predicate.label} {outcome}.", stretch.changes)
    if len(told) > _MOST_SENTENCES:
        yield Effect("Later periods change too.", changes=True)


def _before_and_after(target: Target, since: datetime) -> tuple[list[Fact], list[Fact]]:
    """What held, and what holds, in and beside the periods that were rewritten."""
    subject_id, predicate = target.subject.id, target.predicate
    closed, added = rewritten_since(subject_id, predicate.id, since, most=_MOST_PERIODS)
    kept: list[Fact] = []
    if closed + added and not predicate.many:
        start, end = min(fact.valid_from for fact in closed + added), max(fact.valid_to for fact in closed + added)
        around = Bounds(starts_by=end, ends_after=start - TICK)
        kept = periods_within(subject_id, None, around, most=_MOST_PERIODS, predicates=[predicate.id], earliest=True)
        kept = [fact for fact in kept if fact.known_from < since]
    before, after = ([fact for fact in kept + side if fact.standing in HOLDING] for side in (closed, added))
    return before, after


def _stretches(before: list[Fact], after: list[Fact]) -> list[Stretch]:
    edges = sorted({edge for fact in before + after for edge in (fact.valid_from, fact.valid_to)})
    pieces = [Stretch(start, end, _holding(before, start), _holding(after, start)) for start, end in pairwise(edges)]
    alike = (list(same) for _, same in groupby(pieces, lambda piece: piece.answers))
    return [same[0]._replace(end=same[-1].end) for same in alike]


def _holding(facts: list[Fact], at: datetime) -> list[Fact]:
    return sorted((fact for fact in facts if fact.valid_from <= at < fact.valid_to), key=lambda fact: fact.fact)


def _when(stretch: Stretch, began_at: datetime) -> str:
    start, end = ("now" if began_at <= at <= max(began_at, timezone.now()) else day_or_time(at) for at in stretch[:2])
    return f"From {start} on" if stretch.end == FOREVER else f"From {start} until {end}"
