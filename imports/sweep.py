"""The periodic sweep: it queues again what was dropped, starts syncs that are due, and deletes what was abandoned."""

from contextlib import suppress
from datetime import timedelta

from django.core.files.storage import default_storage
from django.utils import timezone

from gate.errors import Conflict
from imports.models import Draft, Import
from imports.queue import discard_import, wake
from imports.uploads import FOLDER, discard
from imports.wizard.drafts import DRAFT_LIFE, discard_draft
from imports.wizard.previews import awaiting_preview, queue_preview
from imports.working import due_syncs, runnable

HELD_LIFE = timedelta(days=14)
_ORPHAN_LIFE = timedelta(minutes=30)  # a file is stored a moment before the row that points to it


def requeue() -> None:
    for source_id in {*runnable().values_list("source", flat=True), *due_syncs().values_list("source", flat=True)}:
        wake(source_id)
    for draft_id in awaiting_preview().values_list("id", flat=True):
        queue_preview(draft_id)


def delete_abandoned() -> None:
    now = timezone.now()
    for draft in Draft.objects.filter(created_at__lt=now - DRAFT_LIFE):
        discard_draft(draft)
    for run in Import.objects.filter(state=Import.State.HELD, created_at__lt=now - HELD_LIFE):
        with suppress(Conflict):
            discard_import(run_id=run.id, by=None)

    unfinished = [Import.State.QUEUED, Import.State.RUNNING, Import.State.HELD]
    for run in Import.objects.exclude(file="").exclude(state__in=unfinished):
        discard(run.file.name)
        Import.objects.filter(id=run.id).update(file="")

    # Drafts first: a file passes from a draft to an import, and must be seen with one of them.
    wanted = set(Draft.objects.values_list("file", flat=True))
    wanted.update(Import.objects.exclude(file="").values_list("file", flat=True))
    with suppress(FileNotFoundError):
        for name in {f"{FOLDER}/{name}" for name in default_storage.listdir(FOLDER)[1]} - wanted:
            if default_storage.get_modified_time(name) < now - _ORPHAN_LIFE:
                discard(name)
