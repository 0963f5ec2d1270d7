"""Finding a subject through the gate, and following its merges."""

from datetime import datetime

from django.db.models import QuerySet

from claims.known_time import await_known
from claims.models import Membership, Subject
from claims.resolution.types import FOREVER
from gate.errors import NotFound
from gate.screen import current_screen

NO_SUCH_SUBJECT = "There is no such account or person."


def find_subject(key_or_id: str | int, *, known_at: datetime | None = None) -> Subject:
    """The head that this key or id stood for. Unknown, blocked and erased subjects are all not found."""
    blocked = current_screen().subjects
    if known_at:
        await_known(known_at)
    subject = Subject.objects.filter(**{"key" if isinstance(key_or_id, str) else "id": key_or_id}).first()
    if subject is None or subject.id in blocked:
        raise NotFound(NO_SUCH_SUBJECT)
    head = head_id(subject.id, known_at) if subject.ever_merged else subject.id
    if head in blocked:
        raise NotFound(NO_SUCH_SUBJECT)
    return subject if head == subject.id else Subject.objects.get(id=head)


def head_id(subject_id: int, known_at: datetime | None) -> int:
    return _memberships(known_at).filter(member_id=subject_id).values_list("head_id", flat=True).first() or subject_id


def group_ids(head: Subject, known_at: datetime | None = None) -> list[int]:
    """The ids of a head and of the keys that were merged into it."""
    if not head.ever_merged:
        return [head.id]
    return [head.id, *_memberships(known_at).filter(head=head).values_list("member_id", flat=True)]


def _memberships(known_at: datetime | None) -> QuerySet[Membership]:
    if known_at is None:
        return Membership.objects.filter(known_to=FOREVER)
    return Membership.objects.filter(known_from__lte=known_at, known_to__gt=known_at)
