"""What holds now and did not when a handoff was sent, and the other way round."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from claims.built_in import BuiltIn
from claims.evidence.periods import references_to
from claims.models import Predicate
from claims.reading import NOW, Fact, Moment, facts_at
from handoff.record.labels import Labels, by_field, gist, is_contested

_MOST_PEOPLE = 200
_OF_PEOPLE = (BuiltIn.TITLE, BuiltIn.WORKS_AT)


class Changed(NamedTuple):
    subject_id: int
    name: str
    predicate: Predicate
    told: list[str]  # of a many-valued field, only the values that went
    now: list[str]  # and those that came
    was_contested: bool
    is_contested: bool


def changed_since(
    known_at: datetime, subjects: Mapping[int, int], predicates: Collection[int] | None = None
) -> list[Changed]:
    """`subjects` maps each head to the id that it had at that time."""
    then, heads = Moment(known_at=known_at), {former: head for head, former in subjects.items()}
    told = by_field(
        [it._replace(subject_id=heads[it.subject_id]) for it in facts_at(heads, then, predicates=predicates)]
    )
    now = by_field(facts_at(subjects, predicates=predicates))
    differing = {
        slot: (old, new)
        for slot in sorted(told | now)
        if gist(old := told.get(slot, [])) != gist(new := now.get(slot, []))
    }
    fields = Predicate.objects.in_bulk({field for _, field in differing})
    old_labels = Labels(fields, then, [fact for old, _ in differing.values() for fact in old])
    new_facts = [fact for _, new in differing.values() for fact in new]
    new_labels = Labels(fields, NOW, new_facts, {head for head, _ in differing})

    def changed(head: int, field: Predicate, old: list[Fact], new: list[Fact]) -> Changed:
        if field.many:
            kept = gist(old) & gist(new)
            went, came = ([fact for fact in facts if (fact.fact, fact.standing) not in kept] for facts in (old, new))
            texts = list(map(old_labels.text, went)), list(map(new_labels.text, came))
        else:
            texts = [old_labels.answer(old)] if old else [], [new_labels.answer(new)] if new else []
        return Changed(head, new_labels.names.get(head, ""), field, *texts, is_contested(old), is_contested(new))

    return [changed(head, fields[field], *sides) for (head, field), sides in differing.items()]


def people_changed_since(known_at: datetime, *, head: int, handed: int) -> list[Changed]:
    """Who joined or left an account, and whose title changed."""
    ties = [
        *references_to(handed, Moment(known_at=known_at), most=_MOST_PEOPLE),
        *references_to(head, NOW, most=_MOST_PEOPLE),
    ]
    people = {tie.subject_id: tie.subject_id for tie in ties if tie.predicate_id == BuiltIn.WORKS_AT}
    return changed_since(known_at, people, _OF_PEOPLE)
