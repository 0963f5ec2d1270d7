"""The downloads that may have carried what a request reaches out of Claimbook, as the audit log knows them."""

from collections.abc import Iterator

from django.db.models import Count, Max, Min, Q

from access.models import AuditEntry
from claims.keys import referenced_id
from claims.models import Claim, Subject
from erasure.models import Request
from gate.personal_data import Personal, Target, declared
from imports.models import ImportProblem
from ui.dates import day

# By the action that each is logged as. A test fails on a download that is in none of these.
ACCESS_EXPORT, BAD_ROWS = "person.exported", "import.bad_rows_exported"
OF_A_RECORD = {
    "record.exported": "Exports of a record",
    "evidence.downloaded": "Evidence packs",
    "dossier.exported": "Dossiers",
    ACCESS_EXPORT: "Other people's access exports",
}
OF_MANY_RECORDS = {"export.downloaded": "Exported lists", "fix_list.exported": "Lists of fixes for a source"}


def downloaded_copies(target: Target) -> Iterator[str]:
    entries = AuditEntry.objects.all()
    if approved_at := Request.objects.filter(id=target.request).values_list("approved_at", flat=True).first():
        entries = entries.filter(at__lte=approved_at)  # The gate kept it out of later ones.
    own = Q(action=ACCESS_EXPORT) & (Q(subject_id__in=target.subjects) | Q(ids__request=str(target.request)))
    their_own = dict(entries.filter(own).order_by("position").values_list("position", "at"))
    for made_on in dict.fromkeys(map(day, their_own.values())):
        yield f"An export of all that was held on the person was downloaded on {made_on}."

    labels = OF_A_RECORD | OF_MANY_RECORDS | {BAD_ROWS: "Files of rejected import rows"}
    found = entries.filter(_may_hold(target)).exclude(position__in=list(their_own)).order_by("action")
    for action, count, first, last in found.values_list("action").annotate(Count("at"), Min("at"), Max("at")):
        days = f"on {day(first)}" if day(first) == day(last) else f"from {day(first)} to {day(last)}"
        yield f"{labels[action]} that may hold some of this data were downloaded: {count:,}, {days}."


def _may_hold(target: Target) -> Q:
    """The log has no contents, so this goes by record and by time, and errs towards too many."""
    records = target.subjects | target.touched_subjects
    # An account's dossier lists the people who work there.
    theirs = Claim.objects.filter(subject_id__in=target.subjects).values_list("fact", flat=True)
    rule = Q(action__in=list(OF_A_RECORD), subject_id__in=records)
    rule |= Q(action="dossier.exported", subject_id__in=set(filter(None, map(referenced_id, theirs))))
    if since := Subject.objects.filter(id__in=records).aggregate(first=Min("created_at"))["first"]:
        rule |= Q(action__in=list(OF_MANY_RECORDS), at__gte=since)
    [rejected_rows] = [place for place in declared(Personal) if place.table is ImportProblem]
    rejected = ImportProblem.objects.filter(id__in=[item.id for item in rejected_rows.find(target)])
    return rule | Q(action=BAD_ROWS, ids__run__in=list(rejected.values_list("run_id", flat=True).distinct()))
