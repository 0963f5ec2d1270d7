"""Imports that a worker runs: queueing one, and what a person can decide about it afterwards."""

from datetime import datetime
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import User
from access.notices import notify
from access.roles import Role
from gate.errors import Conflict, NotFound
from gate.queueing import queue_task
from gate.screen import admit_write
from imports.engine.running import create_import
from imports.mapping import Mapping
from imports.models import Import, Sync
from imports.uploads import discard, file_name

State = Import.State


def wake(source_id: int) -> None:
    queue_task("imports.tasks.advance_source", source_id)


def find_import(run_id: int) -> Import:
    if run := Import.objects.filter(id=run_id).select_related("source", "by", "undone_by").first():
        return run
    raise NotFound("There is no such import.")


@transaction.atomic
def queue_import(
    path: Path,
    *,
    stored: str,
    name: str,
    mapping: Mapping,
    source: str,
    observed_at: datetime,
    by: User | None,
    attended: bool,
) -> Import:
    """`stored` is the file's name in storage, which now belongs to the import."""
    name = file_name(admit_write(), name)
    run = create_import(path=path, name=name, mapping=mapping, source=source, observed_at=observed_at, by=by)
    if run.file:  # the same delivery is waiting already
        transaction.on_commit(lambda: discard(stored))
    else:
        Import.objects.filter(id=run.id).update(file=stored, attended=attended)
        run.refresh_from_db()
        audit("import.queued", by=by, run=run.id, source=run.source_id)
    wake(run.source_id)
    return run


@transaction.atomic
def confirm_import(*, run_id: int, by: User) -> None:
    run = _held(run_id)
    if not run.file:
        raise Conflict("This import was started from the command line. Run it again with --confirm-endings.")
    Import.objects.filter(id=run.id).update(state=State.QUEUED, endings_confirmed=True, message="", attempts=0)
    audit("import.confirmed", by=by, run=run.id)
    _release(run)


@transaction.atomic
def discard_import(*, run_id: int, by: User | None) -> None:
    run = _held(run_id)
    Import.objects.filter(id=run.id).update(state=State.DISCARDED, file="", finished_at=timezone.now())
    audit("import.discarded", by=by, run=run.id)
    transaction.on_commit(lambda: discard(run.file.name))
    _release(run)


@transaction.atomic
def ask_to_undo(*, run_id: int, by: User) -> None:
    run = find_import(run_id)
    if not Import.objects.filter(id=run.id, state__in=[State.DONE, State.FAILED]).update(
        state=State.UNDOING, undone_by=by
    ):
        raise Conflict("Only an import that has finished or failed can be undone.")
    wake(run.source_id)


@transaction.atomic
def take_again(*, run_id: int, by: User) -> None:
    """Have the sync pick up the file of a failed import once more, as after its mapping was mended."""
    run = find_import(run_id)
    if run.state != State.FAILED or not run.taken_files.all().delete()[0]:
        raise Conflict("Only a file that a sync picked up, and that failed, can be tried again.")
    audit("import.retried", by=by, run=run.id)
    _release(run)


def tell_keepers(text: str, url: str, *, also: User | None = None) -> None:
    """Nobody watches a sync, so the admins hear of its troubles."""
    for user in {*User.objects.current(Role.ADMIN), *filter(None, [also])}:
        notify(user, text, url)


def _held(run_id: int) -> Import:
    list(Import.objects.filter(id=run_id).select_for_update().values_list("id"))
    run = find_import(run_id)
    if run.state != State.HELD:
        raise Conflict("This import is no longer waiting for a decision.")
    return run


def _release(run: Import) -> None:
    Sync.objects.filter(source=run.source_id).update(due_at=timezone.now())
    wake(run.source_id)
