"""One record at two moments, field by field."""

from typing import NamedTuple

from claims.evidence.periods import Bounds, periods_within
from claims.evidence.voices import Evidence
from claims.models import Predicate, Subject
from claims.reading import Moment
from claims.subjects import find_subject, group_ids
from handoff.moment import true_at
from handoff.record.labels import Gist, Labels, by_predicate, gist, is_contested
from handoff.record.lines import Addresses, listed
from handoff.record.overview import SHOWN

_MOST_VALUES = 20


class Side(NamedTuple):
    answer: str = ""
    contested: bool = False
    sources: str = ""
    why: str = ""
    facts: Gist = frozenset()
    has_more: bool = False


class Difference(NamedTuple):
    predicate: Predicate
    then: Side
    now: Side

    @property
    def differs(self) -> bool:
        return self.then.facts != self.now.facts


def compare(*, subject: Subject, then: Moment, now: Moment) -> list[Difference]:
    """Every field with a value at either moment, those that differ first."""
    predicates = Predicate.objects.in_bulk()
    old, new = (
        _sides(find_subject(subject.id, known_at=moment.known_at), moment, predicates) for moment in (then, now)
    )
    rows = [
        Difference(predicates[field], old.get(field, Side()), new.get(field, Side())) for field in sorted(old | new)
    ]
    return sorted(rows, key=lambda row: not row.differs)


def _sides(subject: Subject, moment: Moment, predicates: dict[int, Predicate]) -> dict[int, Side]:
    at, known_at = true_at(moment, subject), moment.known_at
    holding = periods_within(
        subject.id, known_at, Bounds.holding(at), most=_MOST_VALUES, standings=SHOWN, erased_items=False
    )
    evidence = Evidence(group_ids(subject, known_at), known_at, holding, {})
    labels, addresses = Labels(predicates, moment, holding), Addresses(subject, moment)
    return {
        field: Side(
            labels.answer(facts),
            is_contested(facts),
            listed(voice.entry.speaker for fact in facts for voice in evidence.behind(fact, at)),
            addresses.why(predicates[field]),
            gist(facts),
            has_more=len(facts) == _MOST_VALUES,
        )
        for field, facts in by_predicate(holding).items()
    }
