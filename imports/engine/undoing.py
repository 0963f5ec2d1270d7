"""Undoes an import by retracting its claims. What was known meanwhile stays readable."""

from access.audit import audit
from access.models import User
from claims.models import Claim, Feed, FeedRow
from claims.retraction import retract_imported
from gate.database import fetch
from gate.errors import Conflict
from gate.locks import Lock, held
from imports.matching.landing import part_again
from imports.models import Import

_SUBJECTS_A_BATCH = 500
_UNDOABLE = (Import.State.DONE, Import.State.FAILED, Import.State.UNDOING)
# The rows of subjects of which the source no longer says anything. A full export without them ends nothing.
_FORGET_UNSPOKEN = """
    DELETE FROM claims_feedrow kept WHERE feed_id = %(feed)s AND NOT EXISTS (
        SELECT FROM claims_claim claim
        WHERE subject_id = kept.subject_id AND source_id = %(source)s AND predicate_id = ANY(%(predicates)s::smallint[])
          AND NOT EXISTS (SELECT FROM claims_decision
                          WHERE subject_id = claim.subject_id AND predicate_id = claim.predicate_id
                            AND claim.id = ANY(targets)))
"""


def undo_import(run: Import, *, by: User | None) -> None:
    """Can be called again after it was cut short."""
    with held(Lock.SOURCE, run.source_id):
        if not Import.objects.filter(id=run.id, state__in=_UNDOABLE).update(state=Import.State.UNDOING):
            raise Conflict("Only an import that has finished or failed can be undone.")
        subjects = sorted(Claim.objects.filter(import_id=run.id).values_list("subject_id", flat=True).distinct())
        for start in range(0, len(subjects), _SUBJECTS_A_BATCH):
            retract_imported(import_id=run.id, subject_ids=subjects[start : start + _SUBJECTS_A_BATCH], by=by)
        part_again(run)
        _forget_delivery(run)
        Import.objects.filter(id=run.id).update(state=Import.State.UNDONE)
        audit("import.undone", by=by, run=run.id)


def _forget_delivery(run: Import) -> None:
    others = Import.objects.filter(source=run.source, state=Import.State.DONE, observed_at=run.observed_at)
    for feed in Feed.objects.filter(source=run.source):
        if feed.begun_at == run.observed_at or run.observed_at in feed.deliveries:
            FeedRow.objects.filter(feed=feed).update(digest=None)
            fetch(_FORGET_UNSPOKEN, {"feed": feed.id, "source": feed.source_id, "predicates": feed.predicates})
            if not others.filter(feed=feed).exists():
                feed.deliveries = [time for time in feed.deliveries if time != run.observed_at]
                feed.begun_at = max(feed.deliveries, default=None)
                feed.save()
