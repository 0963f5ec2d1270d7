"""An account's open promises, goals and risks at a moment."""

from datetime import date, timedelta
from typing import NamedTuple

from claims.built_in import BuiltIn
from claims.evidence.periods import Bounds, periods_within
from claims.evidence.voices import Evidence
from claims.models import Predicate, Subject
from claims.promises import Promise, read_promise
from claims.reading import Fact, Moment
from claims.resolution import FOREVER
from claims.subjects import group_ids
from handoff.moment import true_at
from handoff.record.labels import Labels, by_predicate
from handoff.record.lines import Addresses, Line, Lines
from ui.dates import day, local_date, relative

KINDS = (BuiltIn.PROMISE, BuiltIn.GOAL, BuiltIn.RISK)
_MOST_READ = 200


class Commitment(NamedTuple):
    line: Line
    promise: Promise  # of a goal or a risk, only the words
    today: date

    @property
    def is_overdue(self) -> bool:
        return self.promise.due is not None and self.promise.due < self.today

    @property
    def terms(self) -> str:
        """Dana Whitlock · due 12 Mar 2027, in 5 days"""
        _, owner, due = self.promise
        return " · ".join(filter(None, [owner, f"due {day(due)}, {relative(due, self.today)}" if due else ""]))


class Commitments(NamedTuple):
    """Those of one kind."""

    predicate: Predicate
    shown: list[Commitment]
    has_more: bool
    all: str  # the page that lists them all
    target: str  # the query that aims an operation at the field


def read_commitments(*, subject: Subject, moment: Moment, most: int) -> list[Commitments]:
    """Promises from the one that is due first, then goals and risks from the newest."""
    at, predicates = true_at(moment, subject), Predicate.objects.in_bulk(KINDS)
    holding = periods_within(subject.id, moment.known_at, Bounds.holding(at), most=_MOST_READ, predicates=KINDS)
    found = {kind: sorted(facts, key=_order) for kind, facts in by_predicate(holding).items()}
    shown = [fact for facts in found.values() for fact in facts[:most]]
    evidence = Evidence(group_ids(subject, moment.known_at), moment.known_at, shown, {})
    addresses = Addresses(subject, moment)
    lines = Lines(Labels(predicates, moment, shown), evidence, addresses)
    return [
        Commitments(
            predicates[kind],
            [Commitment(lines.of(fact, at), _parts(fact), local_date(at)) for fact in found.get(kind, [])[:most]],
            has_more=len(found.get(kind, [])) > most,
            all=addresses.why(predicates[kind]),
            target=addresses.target(predicates[kind]),
        )
        for kind in KINDS
    ]


def _parts(fact: Fact) -> Promise:
    return read_promise(fact.value) if fact.predicate_id == BuiltIn.PROMISE else Promise(fact.value)


def _order(fact: Fact) -> tuple[date, timedelta]:
    return _parts(fact).due or date.max, FOREVER - fact.valid_from
