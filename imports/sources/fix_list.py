"""The values that a source keeps sending although someone has suppressed them: what to correct at the source."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from claims.keys import referenced_id
from claims.models import Claim, Decision, Reassertion, Subject
from claims.reading import names_of
from claims.resolution.types import REMOVED
from claims.values import display_value
from gate.screen import current_screen

COLUMNS = ["Record", "Ids", "Field", "Value sent", "Times sent", "Last sent", "Suppressed by", "Reason"]


class Fix(NamedTuple):
    record: str
    keys: str
    field: str
    value: str
    times: int
    last_at: datetime
    by: str
    reason: str
    subject_id: int


def resent_values(source_ids: Collection[int]) -> list[Reassertion]:
    """Those whose suppression still stands, and which the gate shows. The most persistent come first."""
    rows = Reassertion.objects.filter(source__in=source_ids)
    undoing = Decision.objects.filter(subject__in=rows.values("suppression__subject")).exclude(targets=[])
    later = list(undoing.order_by("-id").values_list("id", "targets"))
    void: set[int] = set()
    for decision_id, targets in later:  # a lift may itself have been retracted
        void.update(() if decision_id in void else targets)
    screen = current_screen()
    return [
        row
        for row in rows.select_related("suppression__predicate", "suppression__user").order_by("-times", "id")
        if (it := row.suppression).id not in void
        and it.fact
        and not it.fact.startswith(REMOVED)
        and screen.shows_value(row.subject_id, it.predicate_id, it.fact, it.value, [it.id])
    ]


def fix_list(source_id: int) -> list[Fix]:
    rows, screen = resent_values([source_id]), current_screen()
    heads = {row.subject_id for row in rows}
    names = names_of(heads | {id for row in rows if (id := referenced_id(row.suppression.fact))}) if rows else {}
    keys = _keys_in_source(heads, source_id)

    def value(it: Decision) -> str:
        if subject_id := referenced_id(it.fact):
            return names.get(subject_id, "")
        return display_value(it.predicate.type, it.value or "", it.fact or "")

    return [
        Fix(
            record=names.get(row.subject_id, ""),
            keys=screen.redact(", ".join(keys[row.subject_id]), row.subject_id),
            field=row.suppression.predicate.label,
            value=value(row.suppression),
            times=row.times,
            last_at=row.last_at,
            by=str(row.suppression.user or ""),
            reason=screen.redact(row.suppression.reason, row.subject_id),
            subject_id=row.subject_id,
        )
        for row in rows
    ]


def _keys_in_source(heads: set[int], source_id: int) -> dict[int, list[str]]:
    """Of a merged record's keys, those under which this source has spoken of it."""
    members = list(Subject.objects.filter(Q(id__in=heads) | Q(merged_into__in=heads)).order_by("id"))
    claims = Claim.objects.filter(source=source_id, subject__in=[member.id for member in members])
    spoken_of = set(claims.values_list("subject", flat=True).distinct())
    every: dict[int, list[Subject]] = defaultdict(list)
    for member in members:
        every[member.id if member.id in heads else member.merged_into_id or 0].append(member)
    return {
        head: [it.key for it in every[head] if it.id in spoken_of] or [it.key for it in every[head]] for head in heads
    }
