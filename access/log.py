"""Reading the audit log: filters, sentences and export rows."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet

from access.audit import canonical_json, canonical_time
from access.models import AuditEntry, User
from access.wording import action_label, details_of, wording_of
from ui.dates import start_of

EXPORT_COLUMNS = ("position", "segment", "at", "action", "by_id", "by", "subject_id", "ids", "digest")
_EXPORT_BATCH = 5000

# One index probe for each distinct action, where DISTINCT would read every entry.
_ACTIONS = """
    WITH RECURSIVE found (action) AS (
        SELECT min(action) FROM access_auditentry
        UNION ALL
        SELECT (SELECT min(action) FROM access_auditentry WHERE action > found.action)
        FROM found WHERE action IS NOT NULL
    )
    SELECT action FROM found WHERE action IS NOT NULL
"""


class SubjectLink(NamedTuple):
    name: str
    url: str


# A higher layer adds a function that names the subjects that may be shown now. The rest appear by number.
subject_namers: list[Callable[[Collection[int]], Mapping[int, SubjectLink]]] = []
# And, by the name of a detail, a function that labels its ids.
detail_labellers: dict[str, Callable[[Collection[int]], Mapping[int, str]]] = {}


@dataclass(frozen=True)
class Line:
    """An entry as a sentence: `actor`, `deed`, then the subject if it has one."""

    entry: AuditEntry
    actor: str
    deed: str
    subject: SubjectLink | None
    details: list[str]


def entries(
    *,
    by: User | None = None,
    action: str = "",
    subject: int | None = None,
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[AuditEntry]:
    """Newest first. Both dates are included."""
    conditions = {
        "by": by,
        "action": action,
        "subject_id": subject,
        "at__gte": since and start_of(since),
        "at__lt": until and start_of(until + timedelta(days=1)),
    }
    found = AuditEntry.objects.filter(**{name: value for name, value in conditions.items() if value})
    # With dates, ordering by time lets the index on time find the page, however far back it is.
    return found.order_by("-at", "-position") if since or until else found.order_by("-position")


def lines_of(page: Sequence[AuditEntry]) -> list[Line]:
    users = User.objects.in_bulk({id for entry in page for id in (entry.by_id, entry.ids.get("user")) if id})
    subject_ids = {entry.subject_id for entry in page if entry.subject_id}
    subjects = {id: link for namer in subject_namers if subject_ids for id, link in namer(subject_ids).items()}
    labels = {
        name: label(ids)
        for name, label in detail_labellers.items()
        if (ids := {entry.ids[name] for entry in page if name in entry.ids})
    }
    lines = []
    for entry in page:
        actor, deed = wording_of(entry, users)
        lines.append(Line(entry, actor, deed, subjects.get(entry.subject_id or 0), details_of(entry, labels)))
    return lines


def action_choices() -> list[tuple[str, list[tuple[str, str]]]]:
    """The actions that the log holds, grouped by what they act on."""
    with connection.cursor() as cursor:
        cursor.execute(_ACTIONS)
        actions = sorted(action for (action,) in cursor)
    groups = groupby(actions, key=lambda action: action_label(action.partition(".")[0]))
    return [(noun, [(action, action_label(action)) for action in group]) for noun, group in groups]


def export_rows(found: QuerySet[AuditEntry], *, through: int) -> Iterator[Sequence[object]]:
    """Oldest first, with all that a digest covers, so that an unfiltered export can be checked elsewhere."""
    usernames = dict(User.objects.values_list("pk", "username"))
    found = found.filter(position__lte=through).order_by("position")
    position = 0
    while batch := list(found.filter(position__gt=position)[:_EXPORT_BATCH]):
        for entry in batch:
            at, ids = canonical_time(entry.at), canonical_json(entry.ids)
            by, digest = usernames.get(entry.by_id or 0), bytes(entry.digest).hex()
            yield entry.position, entry.segment, at, entry.action, entry.by_id, by, entry.subject_id, ids, digest
        position = batch[-1].position
