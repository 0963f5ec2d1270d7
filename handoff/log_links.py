"""Gives the audit log, which holds only ids, the names and pages of the subjects that may be shown."""

from collections.abc import Collection

from django.urls import reverse

from access.log import SubjectLink
from claims.models import Predicate
from gate.errors import Unavailable
from handoff.record.labels import shown_names


def links_to_records(subject_ids: Collection[int]) -> dict[int, SubjectLink]:
    try:
        names = shown_names(subject_ids)
    except Unavailable:  # The log is most needed when something is wrong, and it reads without names.
        return {}
    return {pk: SubjectLink(name, reverse("handoff:subject", args=[pk])) for pk, name in names.items()}


def field_labels(predicate_ids: Collection[int]) -> dict[int, str]:
    return dict(Predicate.objects.filter(pk__in=predicate_ids).values_list("pk", "label"))
