"""Two keys for one customer: merging pools their claims and decisions under one head, and can be undone.

No claim moves. The beliefs of all the keys are kept under the head from the merge on, and earlier known times still
read each key as it was.
"""

from collections.abc import Collection
from datetime import datetime

from access.audit import audit
from access.models import User
from claims.beliefs import resolve_again
from claims.feeds import reread_rows
from claims.keys import kind_of, reference_to
from claims.models import Belief, Decision, Membership, Subject
from claims.resolution.types import FOREVER
from claims.subjects import NO_SUCH_SUBJECT
from claims.writing import Write, open_write
from gate.database import fetch
from gate.errors import Conflict, NotFound, Refused

_SAID_OF = """
    SELECT subject_id, predicate_id FROM claims_claim WHERE subject_id = ANY(%(ids)s::bigint[])
    UNION SELECT subject_id, predicate_id FROM claims_decision WHERE subject_id = ANY(%(ids)s::bigint[])
"""
# Closed beliefs count too: a reference that no longer holds may still close others.
_REFERRING = """
    SELECT DISTINCT subject_id, predicate_id FROM claims_belief
    WHERE starts_with(fact, 'REF:') AND fact = ANY(%s::text[])
"""
_MOVE = """
    UPDATE claims_subject SET merged_into_id = nullif(moved.head, id), ever_merged = true, stamped_at = %s
    FROM unnest(%s::bigint[], %s::bigint[]) moved (subject, head) WHERE id = moved.subject
"""


class NewReference(Conflict):
    """Something came to refer to a subject while a merge waited for it. Trying again will hold that too."""


def merge_subjects(*, duplicate_id: int, into_id: int, by: User | None) -> datetime:
    """Merge the first, with any keys merged into it, into the second. Returns the known time."""
    with open_write() as write:
        if not merge_pairs(write, [(duplicate_id, into_id)], by=by):
            raise Refused("A record cannot be merged with itself.")
        audit("subject.merged", by=by, subject_id=write.by_id[into_id].head, duplicate=duplicate_id)
    return write.known_at


def merge_pairs(write: Write, pairs: Collection[tuple[int, int]], *, by: User | None) -> list[tuple[int, int]]:
    """Merge each first into its second. Returns each head that was merged away, with the head that it has now."""
    referring = _hold(write, {subject_id for pair in pairs for subject_id in pair})
    into: dict[int, int] = {}

    def head_of(subject_id: int) -> int:
        head = write.by_id[subject_id].head
        while head in into:
            head = into[head]
        return head

    for duplicate, head in ((head_of(first), head_of(second)) for first, second in pairs):
        if kind_of(write.by_id[duplicate].key) != kind_of(write.by_id[head].key):
            raise Refused("An account and a person cannot be merged.")
        if duplicate != head:
            into[duplicate] = head
    Belief.objects.filter(subject_id__in=into, known_to=FOREVER).update(known_to=write.known_at)
    _move(write, {key: head_of(duplicate) for duplicate in into for key in write.group(duplicate)}, referring, by=by)
    return [(duplicate, head_of(duplicate)) for duplicate in into]


def unmerge_subject(*, member_id: int, by: User | None) -> datetime:
    """Give a merged key its own record again, with the keys that it brought along. Returns the known time."""
    with open_write() as write:
        referring = _hold(write, {member_id})
        head = write.by_id[member_id].head
        if head == member_id:
            raise Conflict("That record is not merged into another.")
        joined_at = Membership.objects.get(member_id=member_id, known_to=FOREVER).known_from
        brought = Membership.objects.filter(head_id=member_id, known_to=joined_at, member_id__in=write.group(head))
        _move(
            write, dict.fromkeys([member_id, *brought.values_list("member_id", flat=True)], member_id), referring, by=by
        )
        audit("subject.unmerged", by=by, subject_id=head, duplicate=member_id)
    return write.known_at


def _hold(write: Write, subject_ids: set[int]) -> list[tuple[int, int]]:
    """Lock the subjects and those that refer to them, whose answers a merge can change. Returns the latter's slots."""
    found = dict(Subject.objects.filter(id__in=subject_ids).values_list("id", "merged_into_id"))
    if found.keys() != subject_ids or write.screen.subjects.intersection(found):
        raise NotFound(NO_SUCH_SUBJECT)
    named = [reference_to(subject_id) for subject_id in {*found, *found.values()} if subject_id]
    write.lock(ids={*subject_ids, *(row[0] for row in fetch(_REFERRING, [named], prepare=False))}, with_members=True)
    referring = fetch(_REFERRING, [named], prepare=False)
    if any(subject_id not in write.by_id for subject_id, _ in referring):
        raise NewReference("Another change to this record has just arrived. Try again.")
    return referring


def _move(write: Write, heads: dict[int, int], referring: list[tuple[int, int]], *, by: User | None) -> None:
    """Put each key under its new head, and resolve again whatever that can change."""
    left = {key: write.by_id[key].head for key in heads}
    Membership.objects.filter(member_id__in=heads, known_to=FOREVER).update(known_to=write.known_at)
    Membership.objects.bulk_create(
        Membership(member_id=key, head_id=head, known_from=write.known_at, user=by)
        for key, head in heads.items()
        if key != head
    )
    changed = heads | {head: head for head in heads.values()}
    fetch(_MOVE, [write.known_at, list(changed), list(changed.values())], prepare=False)
    write.reload(list(changed))
    said = fetch(_SAID_OF, {"ids": list(heads)}, prepare=False)
    places = [*said, *((left[key], predicate_id) for key, predicate_id in said), *referring]
    resolve_again(write, {(write.by_id[key].head, predicate_id, None) for key, predicate_id in places})
    pooled = [key for head in set(heads.values()) for key in write.group(head)]
    if suppressed := Decision.objects.filter(subject__in=pooled, action=Decision.Action.SUPPRESS):
        reread_rows(
            write, {write.by_id[it.subject_id].head for it in suppressed}, {it.predicate_id for it in suppressed}
        )
