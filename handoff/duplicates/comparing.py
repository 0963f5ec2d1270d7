"""Two records side by side, as the person who may merge them needs to see them."""

from typing import NamedTuple

from claims.keys import referenced_id
from claims.models import Predicate
from claims.reading import facts_at
from claims.values import display_value
from handoff.record.labels import shown_names

_VALUES_SHOWN = 5


class Line(NamedTuple):
    label: str
    kept: list[str]
    duplicate: list[str]
    differs: bool  # they will compete once merged


def side_by_side(kept_id: int, duplicate_id: int) -> list[Line]:
    facts, predicates = facts_at([kept_id, duplicate_id]), Predicate.objects.in_bulk()
    names = shown_names({other for fact in facts if (other := referenced_id(fact.fact))})
    values: dict[int, dict[int, dict[str, str]]] = {}
    for fact in facts:
        text = names.get(referenced_id(fact.fact) or 0) or display_value(
            predicates[fact.predicate_id].type, fact.value, fact.fact
        )
        values.setdefault(fact.predicate_id, {kept_id: {}, duplicate_id: {}})[fact.subject_id][fact.fact] = text
    lines = []
    for predicate_id, sides in sorted(values.items()):
        predicate, kept, duplicate = predicates[predicate_id], sides[kept_id], sides[duplicate_id]
        differs = bool(kept and duplicate) and not predicate.many and kept.keys() != duplicate.keys()
        shown = [list(side.values())[:_VALUES_SHOWN] for side in (kept, duplicate)]
        lines.append(Line(predicate.label, shown[0], shown[1], differs))
    return lines
