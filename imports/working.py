"""What a worker does for one source: its waiting imports and undos in order, then its syncs that are due."""

from contextlib import suppress

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from access.installation import pinned_installation
from gate.errors import Refused, Unavailable
from gate.locks import Lock, held
from gate.screen import current_screen
from imports.engine.running import run_import
from imports.engine.undoing import undo_import
from imports.models import Import, Sync
from imports.queue import tell_keepers, wake
from imports.syncs.taking import take_files
from imports.uploads import admitted, discard, stored_path

State = Import.State

MOST_ATTEMPTS = 5
_GIVEN_UP = f"It was cut short {MOST_ATTEMPTS} times. What it stored so far stays until it is undone."
_NOTICES = {
    State.HELD: "An import would end over a fifth of its source's facts, and waits for a decision.",
    State.FAILED: "An import failed.",
}


def runnable() -> QuerySet[Import]:
    """An import from the command line has no stored file, so only its own process can finish it."""
    held_before = Import.objects.filter(
        source=OuterRef("source"), state=State.HELD, attended=False, id__lt=OuterRef("id")
    )
    waiting = Q(state__in=[State.QUEUED, State.RUNNING]) & ~Q(file="") & (Q(attended=True) | ~Exists(held_before))
    return Import.objects.filter(waiting | Q(state=State.UNDOING))


def due_syncs() -> QuerySet[Sync]:
    undecided = Import.objects.filter(source=OuterRef("source"), state=State.HELD, attended=False)
    return Sync.objects.filter(~Exists(undecided), paused=False, due_at__lte=timezone.now())


def advance(*, source_id: int) -> None:
    """Safe to call at any time. It returns at once if another worker is at it; a killed worker's lock goes with it."""
    with suppress(Unavailable):  # while the gate is down there is nothing to do, and the sweep brings us back
        with held(Lock.IMPORT_QUEUE, source_id, wait=False) as is_ours:
            if not is_ours:
                return
            _drain(source_id)
            for sync in due_syncs().filter(source=source_id).select_related("source").order_by("id"):
                _follow(sync)
        if runnable().filter(source=source_id).exists():  # its own call came while we held the lock
            wake(source_id)


@pinned_installation()
def _follow(sync: Sync) -> None:
    """One file at a time, so that those behind a held one stay where they are."""
    files = take_files(sync)
    while due_syncs().filter(id=sync.id).exists() and next(files, None):
        _drain(sync.source_id)


def _drain(source_id: int) -> None:
    while run := runnable().filter(source=source_id).order_by("id").first():
        if run.state == State.UNDOING:
            undo_import(run, by=run.undone_by)
        else:
            _run(run)


def _run(run: Import) -> None:
    this = Import.objects.filter(id=run.id)
    screen = current_screen()  # while the gate is down, no attempt is used up
    this.update(attempts=F("attempts") + 1)
    try:
        if run.attempts >= MOST_ATTEMPTS:
            raise Refused(_GIVEN_UP)
        with stored_path(run.file.name) as path:
            run_import(run, path)
    except Unavailable:
        raise
    except Refused as refusal:
        this.update(state=State.FAILED, message=admitted(screen, str(refusal)), finished_at=timezone.now())
    run.refresh_from_db()
    if run.state != State.HELD:
        discard(run.file.name)
        this.update(file="")
    if not run.attended and run.state in _NOTICES:
        tell_keepers(_NOTICES[State(run.state)], reverse("imports:run", args=[run.id]), also=run.by)
