"""For an erasure's receipt: the dossiers and exports that may have carried the person out of reach."""

from collections.abc import Iterator

from django.db.models import Min, Q

from access.models import AuditEntry
from claims.keys import REFERENCE, referenced_id
from claims.models import Claim, Subject
from gate.personal_data import Target

_OF_A_RECORD = ("dossier.exported", "record.exported", "evidence.downloaded")


def exports_naming(target: Target) -> Iterator[str]:
    """Those of their own record, of their employers, of records that named them, and of the list of people."""
    known_since = Subject.objects.filter(id__in=target.subjects, kind="person").aggregate(at=Min("created_at"))["at"]
    if known_since is None:
        return
    references = Claim.objects.filter(subject_id__in=target.subjects, fact__startswith=REFERENCE)
    records = {
        *target.subjects,
        *target.touched_subjects,
        *map(referenced_id, references.values_list("fact", flat=True)),
    }
    theirs = Q(action__in=_OF_A_RECORD, subject_id__in=records) | Q(action="export.downloaded", ids__people=True)
    for month in AuditEntry.objects.filter(theirs, at__gte=known_since).datetimes("at", "month"):
        yield f"A dossier or an export that may name the person was made in {month:%B %Y}."
