"""Likely duplicates, and what people decide about them."""

from collections.abc import Collection
from itertools import chain, combinations

from django.db import transaction
from django.db.models import Q, QuerySet

from access.audit import audit
from access.models import User
from claims.merging import unmerge_subject
from claims.models import Subject
from claims.subjects import find_subject
from gate.screen import admit_write, current_screen
from imports.matching.evidence import shared_addresses, shared_names
from imports.models import Pair

_DISTINCT = Pair.objects.filter(state=Pair.State.DISTINCT)


def suggestions() -> QuerySet[Pair]:
    blocked = current_screen().subjects
    pairs = Pair.objects.filter(state=Pair.State.SUGGESTED, first__merged_into=None, second__merged_into=None)
    return pairs.exclude(Q(first__in=blocked) | Q(second__in=blocked)).order_by("id")


def suggest_duplicates() -> None:
    """Replace the suggestions with those that the facts give now."""
    found: dict[tuple[int, int], str] = {}
    for kind, _, heads in chain(shared_addresses(), shared_names()):
        for pair in combinations(heads, 2):
            found.setdefault(pair, kind)
    with transaction.atomic():
        blocked = admit_write().subjects
        alive = set(Subject.objects.filter(id__in=set(chain(*found))).values_list("id", flat=True)) - blocked
        wanted = {pair for pair in found.keys() - kept_apart(found) if alive.issuperset(pair)}
        suggested = Pair.objects.filter(state=Pair.State.SUGGESTED)
        stored = {(first, second): id for id, first, second in suggested.values_list("id", "first", "second")}
        suggested.filter(id__in=[id for pair, id in stored.items() if pair not in wanted]).delete()
        new = sorted(wanted - stored.keys(), key=lambda pair: (found[pair] == "name", pair))
        rows = [
            Pair(first_id=pair[0], second_id=pair[1], state=Pair.State.SUGGESTED, shared=found[pair]) for pair in new
        ]
        Pair.objects.bulk_create(rows, ignore_conflicts=True, batch_size=5_000)


def kept_apart(pairs: Collection[tuple[int, int]]) -> set[tuple[int, int]]:
    """Those of these pairs whose records a person has said are different, under any of their keys."""
    judged = _DISTINCT.values_list("first", "first__merged_into", "second", "second__merged_into")
    apart = {
        frozenset((first_head or first, second_head or second)) for first, first_head, second, second_head in judged
    }
    if not apart:
        return set()
    heads = dict(Subject.objects.filter(id__in=set(chain(*pairs))).values_list("id", "merged_into_id"))
    return {pair for pair in pairs if frozenset(heads.get(key) or key for key in pair) in apart}


@transaction.atomic
def keep_apart(*, one_id: int, other_id: int, by: User) -> None:
    admit_write()
    first, second = sorted(find_subject(subject_id).id for subject_id in (one_id, other_id))
    Pair.objects.update_or_create(first_id=first, second_id=second, defaults={"state": Pair.State.DISTINCT})
    audit("subject.kept_apart", by=by, subject_id=first, other=second)


@transaction.atomic
def separate(*, member_id: int, by: User) -> None:
    """Undo a merge, for good: no import makes it again."""
    head = find_subject(member_id)
    unmerge_subject(member_id=member_id, by=by)
    keep_apart(one_id=head.id, other_id=member_id, by=by)
