"""Settling more contests than one request should: a worker does it, and a lost message is sent again."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from access.models import User
from access.notices import notify
from access.roles import Role
from claims.models import Source
from claims.reading import NOW
from gate.queueing import queue_task
from handoff.contests.models import WaitingSettlement
from handoff.contests.settling import settle_for_source, summary
from handoff.contests.stakes import Selection, Slot, by_stake
from handoff.portfolio.scope import Scope

PATIENCE = timedelta(minutes=10)
_TASK = "handoff.tasks.settle_in_background"


def settle_later(*, selection: Selection, besides: Collection[Slot], seen_at: datetime, by: User) -> None:
    assert selection.source_id
    waiting = WaitingSettlement.objects.create(
        user=by,
        only_mine=bool(selection.owner),
        predicate_id=selection.predicate_id,
        source_id=selection.source_id,
        besides=list(besides),
        seen_at=seen_at,
    )
    queue_task(_TASK, waiting.id)


def settle_waiting(waiting_id: int) -> None:
    """Running it again does no harm, as a contest that changed after the confirmation is left alone."""
    row = WaitingSettlement.objects.filter(id=waiting_id)
    if not (waiting := row.first()):
        return
    by = User.objects.current(Role.AGENT).filter(id=waiting.user_id).first()
    source = Source.objects.filter(id=waiting.source_id).first()
    if not (by and source):
        row.delete()
        return
    selection = Selection(by if waiting.only_mine else None, waiting.predicate_id, source.id)
    slots = [slot for slot in by_stake(Scope(NOW), selection) if list(slot) not in waiting.besides]
    tally = settle_for_source(slots=slots, source=source, seen_at=waiting.seen_at, by=by)
    with transaction.atomic():
        if row.delete()[0]:
            notify(by, f"Settling in the background has finished. {summary(tally)}", reverse("handoff:contests"))


def queue_overdue() -> None:
    now = timezone.now()
    for waiting in WaitingSettlement.objects.filter(queued_at__lt=now - PATIENCE):
        WaitingSettlement.objects.filter(id=waiting.id).update(queued_at=now)
        queue_task(_TASK, waiting.id)
