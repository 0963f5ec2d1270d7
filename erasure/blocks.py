"""The changes to the database that ledger events stand for. An officer's action and its replay both come here."""

from collections.abc import Mapping
from datetime import datetime

from django.db.models import QuerySet

from erasure.models import RESTRICTION, Request, State, Step
from gate.keys import destroy_request_key, seal
from gate.ledger import mark_changed
from gate.models import Block, Tombstone
from gate.personal_data import Target
from gate.tombstones import bury


def put_block(request: Request, target: Target, tombstones: Mapping[str, list[str]]) -> None:
    """Hide the target, and start its purge from the beginning."""
    Block.objects.update_or_create(
        request=request.id,
        defaults={
            "subjects": sorted(target.subjects),
            "claims": sorted(target.claims),
            "things": sorted(target.things),
            "facts": sorted(target.facts),
            "sealed_terms": seal(request.id, target.search.dumps()) if target.search.terms else None,
        },
    )
    bury(request.id, tombstones)
    request.state = State.BLOCKED
    request.step = Step.NONE if request.kind == RESTRICTION else Step.PURGE
    request.retry_at, request.needs_scrub = None, True
    request.save()
    request.checks.all().delete()


def erasure_blocks() -> QuerySet[Block]:
    """The blocks that will end in a purge."""
    return Block.objects.exclude(request__in=Request.objects.filter(kind=RESTRICTION).values("id"))


def drop_block(request: Request) -> None:
    Block.objects.filter(request=request.id).delete()
    mark_changed()


def end_restriction(request: Request, at: datetime) -> None:
    drop_block(request)
    request.state, request.closed_at = State.LIFTED, at
    request.save()
    destroy_request_key(request.id)


def drop_tombstones(request: Request, at: datetime) -> None:
    Tombstone.objects.filter(request=request.id).delete()
    request.tombstones_lifted_at = at
    request.save()
