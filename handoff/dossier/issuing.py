"""A brief that leaves the product, on paper or as a file."""

from datetime import datetime
from typing import NamedTuple

from django.conf import settings
from django.urls import reverse

from access.audit import audit
from access.models import User
from claims.known_time import pin_known_time
from claims.models import ACCOUNT, Subject
from claims.reading import Moment
from gate.errors import NotFound
from handoff.dossier.brief import ONE_PAGE, Brief, read_brief
from handoff.moment import moment_query


class Dossier(NamedTuple):
    brief: Brief
    at: datetime
    known_at: datetime
    link: str  # leads to the same facts, whatever is learnt later


def issue_dossier(*, subject: Subject, moment: Moment, as_file: bool, by: User) -> Dossier:
    """The page counts as an export too, since a server cannot tell whether it was printed."""
    if subject.kind != ACCOUNT:
        raise NotFound("Only an account has a dossier.")
    known_at = moment.known_at or pin_known_time()
    brief = read_brief(subject=subject, moment=moment, room=ONE_PAGE)
    pinned = moment._replace(known_at=known_at)
    audit("dossier.exported", by=by, subject_id=subject.id, markdown=as_file, page=not as_file, **pinned._asdict())
    link = settings.BASE_URL + reverse("handoff:dossier", args=[subject.id]) + moment_query(pinned)
    return Dossier(brief, moment.at or known_at, known_at, link)
