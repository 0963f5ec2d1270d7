"""Two keys for one customer: merging pools their claims and decisions under one head, and can be undone.

No claim moves. The beliefs of all the keys are kept under the head from the merge on, and earlier known times still
read each key as it was.
"""

from collections.abc import Collection
from datetime import datetime

from access.audit import audit
from access.models import User
from claims.beliefs import resolve_again
from claims.keys import kind_of, reference_to
from claims.models import Belief, Membership, Subject
from claims.resolution.types import FOREVER
from claims.subjects import NO_SUCH_SUBJECT
from claims.writing import Write, open_write
from gate.database import fetch
from gate.errors import Conflict, NotFound, Refused

_SAID_OF = """
    SELECT predicate_id FROM claims_claim WHERE subject_id = ANY(%(ids)s::bigint[])
    UNION SELECT predicate_id FROM claims_decision WHERE subject_id = ANY(%(ids)s::bigint[])
"""
# Closed beliefs count too: a reference that no longer holds may still close others.
_REFERRING = """
    SELECT DISTINCT subject_id, predicate_id FROM claims_belief
    WHERE starts_with(fact, 'REF:') AND fact = ANY(%s::text[])
"""


def merge_subjects(*, duplicate_id: int, into_id: int, by: User | None) -> datetime:
    """Merge the first, with any keys merged into it, into the second. Returns the known time."""
    with open_write() as write:
        referring = _hold(write, [duplicate_id, into_id])
        duplicate, head = (write.by_id[write.by_id[subject_id].head] for subject_id in (duplicate_id, into_id))
        if duplicate.id == head.id:
            raise Refused("A record cannot be merged with itself.")
        if kind_of(duplicate.key) != kind_of(head.key):
            raise Refused("An account and a person cannot be merged.")
        Belief.objects.filter(subject_id=duplicate.id, known_to=FOREVER).update(known_to=write.known_at)
        moved = write.group(duplicate.id)
        regroup(write, moved, head.id, by=by)
        _resolve(write, moved, [head.id], referring)
        audit("subject.merged", by=by, subject_id=head.id, duplicate=duplicate.id)
    return write.known_at


def unmerge_subject(*, member_id: int, by: User | None) -> datetime:
    """Give a merged key its own record again, with the keys that it brought along. Returns the known time."""
    with open_write() as write:
        referring = _hold(write, [member_id])
        head = write.by_id[member_id].head
        if head == member_id:
            raise Conflict("That record is not merged into another.")
        joined_at = Membership.objects.get(member_id=member_id, known_to=FOREVER).known_from
        brought = Membership.objects.filter(head_id=member_id, known_to=joined_at, member_id__in=write.group(head))
        moved = [member_id, *brought.values_list("member_id", flat=True)]
        regroup(write, moved, member_id, by=by)
        _resolve(write, moved, [head, member_id], referring)
        audit("subject.unmerged", by=by, subject_id=head, duplicate=member_id)
    return write.known_at


def regroup(write: Write, moved: Collection[int], head: int, *, by: User | None) -> None:
    """Put these keys under a head, without touching beliefs. The write must hold them all."""
    members = [subject_id for subject_id in moved if subject_id != head]
    Membership.objects.filter(member_id__in=moved, known_to=FOREVER).update(known_to=write.known_at)
    Membership.objects.bulk_create(
        Membership(member_id=member, head_id=head, known_from=write.known_at, user=by) for member in members
    )
    Subject.objects.filter(id__in=members).update(merged_into_id=head, ever_merged=True, stamped_at=write.known_at)
    Subject.objects.filter(id=head).update(merged_into_id=None, ever_merged=True, stamped_at=write.known_at)
    write.reload([head, *members])


def _hold(write: Write, subject_ids: list[int]) -> list[tuple[int, int]]:
    """Lock the subjects and those that refer to them, whose answers a merge can change. Returns the latter's slots."""
    found = dict(Subject.objects.filter(id__in=subject_ids).values_list("id", "merged_into_id"))
    if found.keys() != set(subject_ids) or write.screen.subjects.intersection(found):
        raise NotFound(NO_SUCH_SUBJECT)
    named = [reference_to(subject_id) for subject_id in {*found, *found.values()} if subject_id]
    write.lock(ids={*subject_ids, *(row[0] for row in fetch(_REFERRING, [named]))})
    referring = fetch(_REFERRING, [named])
    if any(subject_id not in write.by_id for subject_id, _ in referring):
        raise Conflict("Another change to this record has just arrived. Try again.")
    return referring


def _resolve(write: Write, moved: list[int], heads: list[int], referring: list[tuple[int, int]]) -> None:
    slots = {(head, row[0]) for row in fetch(_SAID_OF, {"ids": moved}) for head in heads}
    slots |= {(write.by_id[subject_id].head, predicate_id) for subject_id, predicate_id in referring}
    resolve_again(write, [(head, predicate_id, None) for head, predicate_id in slots])
