"""The people who work at an account, and the records that name a person."""

from typing import NamedTuple

from claims.built_in import BuiltIn
from claims.evidence.periods import references_to
from claims.models import Predicate, Subject
from claims.reading import Fact, Moment, facts_at
from claims.resolution import Standing
from handoff.record.labels import Labels, by_predicate
from ui.paging import Page, Window

# Up to this many are put in order of name; a longer list is paged as it is stored.
_MOST_SORTED = 200
_DETAILS = (BuiltIn.TITLE, BuiltIn.EMAIL, BuiltIn.PHONE)


class Related(NamedTuple):
    id: int
    name: str
    tie: Fact  # the fact of theirs that names this record
    tie_label: str
    title: str
    email: str
    phone: str

    @property
    def is_contested(self) -> bool:
        return self.tie.standing == Standing.CONTESTED

    @property
    def works_there(self) -> bool:
        return self.tie.predicate_id == BuiltIn.WORKS_AT


def related_to(subject: Subject, moment: Moment, predicates: dict[int, Predicate], window: Window) -> Page[Related]:
    ties = references_to(subject.id, moment, most=_MOST_SORTED + 1)
    skip = window.offset
    if len(ties) > _MOST_SORTED:
        ties, skip = references_to(subject.id, moment, most=window.limit, skip=skip), 0
    labels = Labels(predicates, moment, [], [tie.subject_id for tie in ties])
    if len(ties) <= _MOST_SORTED:
        ties.sort(key=lambda tie: (labels.names[tie.subject_id].casefold(), tie.subject_id))
    ties = ties[skip : skip + window.limit]
    details: dict[int, list[Fact]] = {tie.subject_id: [] for tie in ties}
    for fact in facts_at(details, moment, predicates=_DETAILS) if ties else []:
        details[fact.subject_id].append(fact)

    def row(tie: Fact) -> Related:
        theirs = by_predicate(details[tie.subject_id])
        shown = (labels.answer(theirs.get(detail, [])[:3]) for detail in _DETAILS)
        return Related(tie.subject_id, labels.names[tie.subject_id], tie, predicates[tie.predicate_id].label, *shown)

    return window.page(map(row, ties))
