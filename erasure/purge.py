"""Deleting and redacting everything in reach, by asking each declared place."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from claims.models import Subject
from erasure import events, hooks
from erasure.checks import ACCEPTABLE, attempted, record, retry_later
from erasure.models import Request, Result, State, Step
from erasure.overlaps import holds_in_the_way
from erasure.reach import target_of, unresolved_scope
from erasure.requests import locked_request
from erasure.verification.probes import plan_probes
from gate import ledger
from gate.database import fetch
from gate.keys import keyed_hash
from gate.models import Tombstone
from gate.personal_data import Item, Place, Target, places
from gate.screen import admit_write
from gate.tombstones import Kind, bury, digests

Found = list[tuple[Place, list[Item]]]


def purge_rows(request: Request) -> None:
    """The search takes no locks, since the block keeps new matches out. All changes then commit together."""
    target = target_of(request)
    found = [(place, place.find(target)) for place in places()]
    unresolved = unresolved_scope(target)
    if not request.tombstones_lifted_at:
        _bury_removed(target, found)
    with transaction.atomic():
        admit_write()
        request = locked_request(request.id)
        if request.held_at or request.step != Step.PURGE:
            return
        if holds := holds_in_the_way(request, target):
            detail = f"The legal hold of {', '.join(holds)} covers a record that this would change."
            record(request, Step.PURGE, [hooks.Finding("hold", "Other legal holds", Result.WAITING, detail=detail)])
            retry_later(request)
            return
        plan_probes(request, target)
        counts: Counter[str] = Counter(request.removed)
        for place, items in found:
            counts[place.label] += len(items)
        request.removed = dict(+counts)
        request.unresolved = list(dict.fromkeys([*request.unresolved, *unresolved]))
        request.needs_scrub |= any(items for _, items in found)
        request.state = State.PURGED if request.state == State.BLOCKED else request.state
        request.step, request.retry_at, request.purged_at = Step.OUTSIDE, None, timezone.now()
        request.save()  # first, since the request's own form is one of the places
        request.checks.filter(step=Step.PURGE).delete()
        with _erasing():
            for place, items in found:
                place.purge(target, items)
        audit("erasure.purged", by=None, request=request.id, items=sum(len(items) for _, items in found))


def erase_outside(request: Request) -> None:
    """A store that fails makes the request incomplete, but does not hold up the scrub."""
    target = target_of(request)
    erasers = (
        attempted("stores", "Outside stores", partial(erase, request, target)) for erase in hooks.outside_erasers
    )
    record(request, Step.OUTSIDE, (finding for findings in erasers for finding in findings))
    if request.checks.filter(step=Step.OUTSIDE).exclude(result__in=ACCEPTABLE).exists():
        request.state = State.INCOMPLETE
    request.step = Step.SCRUB if request.needs_scrub else Step.VERIFY
    request.save(update_fields=["state", "step"])


def _bury_removed(target: Target, found: Found) -> None:
    texts: dict[str, set[str]] = {}
    for place, items in found:
        for kind, more in place.tombstones(target, items).items():
            texts.setdefault(kind, set()).update(more)
    hashes = digests(texts)
    buried = set(Tombstone.objects.filter(request=target.request).values_list("digest", flat=True))
    if not buried.issuperset(digest for kind in hashes for digest in hashes[kind]):
        keys = Subject.objects.filter(id__in=target.touched_subjects).values_list("key", flat=True)
        data = {"tombstones": hashes, "keys": sorted(keyed_hash(Kind.KEY, key) for key in keys)}
        with ledger.exclusively():
            ledger.append(events.BURY, target.request, data)
            bury(target.request, hashes)


@contextmanager
def _erasing() -> Iterator[None]:
    """The one place where the triggers that protect history are lifted. A failure rolls the setting back too."""
    fetch("SELECT set_config('claimbook.erasing', 'on', true)")
    yield
    fetch("SELECT set_config('claimbook.erasing', 'off', true)")
