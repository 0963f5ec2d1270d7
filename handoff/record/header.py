"""The top of every page about one record: its name and a line of summary."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from claims.built_in import BuiltIn
from claims.evidence.periods import Bounds, periods_within
from claims.models import ACCOUNT, PERSON, Predicate, Subject
from claims.reading import Fact, Moment
from handoff.moment import true_at
from handoff.record.labels import Labels, by_predicate, is_contested
from ui.dates import local_date, relative

_SUMMARY = {
    ACCOUNT: {BuiltIn.PLAN: "", BuiltIn.ARR: "", BuiltIn.RENEWAL_DATE: "renews ", BuiltIn.OWNER: "owner "},
    PERSON: {BuiltIn.TITLE: "", BuiltIn.WORKS_AT: "at "},
}
_MOST_VALUES = 4


class Part(NamedTuple):
    text: str
    contested: bool


class Header(NamedTuple):
    name: str
    summary: list[Part]
    moment: Moment


def read_header(subject: Subject, moment: Moment) -> Header:
    wanted = _SUMMARY[subject.kind]
    bounds = Bounds.holding(true_at(moment, subject))
    facts = periods_within(subject.id, moment.known_at, bounds, most=_MOST_VALUES, predicates=wanted)
    return header_from(subject, facts, Labels(Predicate.objects.in_bulk(list(wanted)), moment, facts, [subject.id]))


def header_from(subject: Subject, holding: Sequence[Fact], labels: Labels) -> Header:
    """For a page that has already read what holds, and whose labels include the subject's own name."""
    grouped, parts = by_predicate(holding), []
    for predicate_id, lead in _SUMMARY[subject.kind].items():
        if not (facts := grouped.get(predicate_id, [])[:_MOST_VALUES]):
            continue
        contested, text = is_contested(facts), lead + labels.answer(facts)
        if predicate_id == BuiltIn.RENEWAL_DATE and not contested:
            renewal, today = date.fromisoformat(facts[0].fact), local_date(true_at(labels.moment))
            text = f"{'renews' if renewal >= today else 'renewal was due'} {relative(renewal, today)}"
        parts.append(Part(text, contested))
    return Header(labels.names[subject.id], parts, labels.moment)
