"""Checking the audit chain: all of it, by command and once a day, or only what is new since the last check."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from access.audit import EMPTY, Head, digest_of, start_segment
from access.models import AuditEntry, ChainCheck, User
from access.notices import notify
from access.roles import Role

BATCH = 5000
MOST_CHECKED_FOR_A_PAGE = 500
FULL_CHECK_EVERY = timedelta(days=1)

# Higher layers add functions that return heads kept outside the database.
anchor_sources: list[Callable[[], Iterable[Head]]] = []


@dataclass(frozen=True)
class ChainState:
    intact_through: int
    digest: bytes
    broken_at: int | None
    fully_checked_at: datetime | None = None


def verify_chain() -> ChainState:
    """Rehash every entry, compare the chain with its anchors, and remember the outcome."""
    last = ChainCheck.objects.last()
    anchors = [anchor for source in anchor_sources for anchor in source()]
    state = _follow(_entries_after(0), position=0, digest=EMPTY.digest)
    if state.broken_at is None and (missing := _first_missing(anchors) or _first_lost_since(last)):
        state = ChainState(state.intact_through, state.digest, broken_at=min(missing, state.intact_through + 1))
    # A failed check keeps the last good head, so that checking twice does not forgive a cut tail.
    position, digest = (
        (last.position, last.digest) if last and state.broken_at else (state.intact_through, state.digest)
    )
    with transaction.atomic():
        ChainCheck.objects.all().delete()
        check = ChainCheck.objects.create(position=position, digest=digest, broken_at=state.broken_at)
    return ChainState(state.intact_through, state.digest, state.broken_at, check.at)


def watch_chain(*, in_full: bool = False) -> None:
    """Check the new entries, or everything if that is due, and tell auditors and admins of a break."""
    last = ChainCheck.objects.last()
    if in_full or last is None or last.at < timezone.now() - FULL_CHECK_EVERY:
        state = verify_chain()
    elif last.broken_at:
        return
    else:
        state = _follow(_entries_after(last.position), position=last.position, digest=bytes(last.digest))
        if state.broken_at or _first_lost_since(last):
            state = verify_chain()
        else:
            ChainCheck.objects.filter(pk=last.pk).update(position=state.intact_through, digest=state.digest)
    if state.broken_at:
        for user in User.objects.current(Role.AUDITOR, Role.ADMIN):
            notify(user, "The audit log's chain is broken.", reverse("access:audit"))


def mark_restore(anchors: list[Head]) -> None:
    """Open a new segment, which accounts for the anchors (oldest first) that a restore has cut off."""
    start_segment(after=anchors[-1] if anchors else None, lost_from=_first_missing(anchors))
    verify_chain()


def chain_state() -> ChainState:
    """The last full check, carried forward over a bounded number of newer entries."""
    last = ChainCheck.objects.last()
    position, digest = (last.position, bytes(last.digest)) if last else (0, EMPTY.digest)
    checked_at = last.at if last else None
    if broken_at := last and (last.broken_at or _first_lost_since(last)):
        return ChainState(broken_at - 1, digest, broken_at, checked_at)
    newer = AuditEntry.objects.filter(position__gt=position).order_by("position")[:MOST_CHECKED_FOR_A_PAGE]
    state = _follow(newer, position=position, digest=digest)
    return ChainState(state.intact_through, state.digest, state.broken_at, checked_at)


def _follow(entries: Iterable[AuditEntry], *, position: int, digest: bytes) -> ChainState:
    for entry in entries:
        if entry.position != position + 1 or digest_of(entry, digest) != bytes(entry.digest):
            return ChainState(position, digest, broken_at=position + 1)
        position, digest = entry.position, bytes(entry.digest)
    return ChainState(position, digest, broken_at=None)


def _entries_after(position: int) -> Iterator[AuditEntry]:
    while batch := list(AuditEntry.objects.filter(position__gt=position).order_by("position")[:BATCH]):
        yield from batch
        position = batch[-1].position


def _first_lost_since(check: ChainCheck | None) -> int | None:
    if check and check.position and not AuditEntry.objects.filter(pk=check.position, digest=check.digest).exists():
        return check.position
    return None


def _first_missing(anchors: list[Head]) -> int | None:
    """The first anchor that the chain lacks, leaving aside those that a recorded restore cut off."""
    marks = AuditEntry.objects.filter(action="log.restored")
    restores = [(mark.segment, min(mark.position, mark.ids.get("lost_from", mark.position))) for mark in marks]
    stored = AuditEntry.objects.in_bulk([anchor.position for anchor in anchors])
    for anchor in sorted(anchors, key=lambda anchor: anchor.position):
        cut_off = any(segment > anchor.segment and lost_from <= anchor.position for segment, lost_from in restores)
        entry = stored.get(anchor.position)
        if anchor.position and not cut_off and (entry is None or bytes(entry.digest) != anchor.digest):
            return anchor.position
    return None
