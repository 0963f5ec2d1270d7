"""What a draft would do. A small file is previewed at once, and a large one by a worker.

`Draft.preview` is {"refusal": why}, or has "counts", "problems", "message" and "held".
"""

from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from gate.errors import Refused, Unavailable
from gate.locks import Lock, held
from gate.queueing import queue_task
from gate.screen import admit_write
from imports.engine.problems import screened
from imports.engine.report import COUNTS, Report
from imports.engine.running import preview_import
from imports.mapping import read_mapping
from imports.models import Draft
from imports.uploads import admitted, stored_path

PROBLEMS_SHOWN = 100
SMALL_FILE_BYTES = 200_000
_PATIENCE = timedelta(hours=1)  # so that a file which kills its worker is not tried for ever


def ask_for_preview(draft: Draft) -> None:
    Draft.objects.filter(id=draft.id).update(preview=None, preview_asked_at=timezone.now())
    if default_storage.size(draft.file.name) <= SMALL_FILE_BYTES:
        make_preview(draft_id=draft.id)
    else:
        queue_preview(draft.id)


def awaiting_preview() -> QuerySet[Draft]:
    return Draft.objects.filter(preview__isnull=True, preview_asked_at__isnull=False)


def queue_preview(draft_id: int) -> None:
    queue_task("imports.tasks.preview_draft", draft_id)


def make_preview(*, draft_id: int) -> None:
    """Returns at once if another process is at it, or if no preview is wanted."""
    wanted = awaiting_preview().filter(id=draft_id)
    with held(Lock.IMPORT_PREVIEW, draft_id, wait=False) as is_ours:
        while is_ours and (draft := wanted.first()):
            _preview(draft)


def preview_progress(draft: Draft) -> float:
    return cache.get(_progress_key(draft), 0)


def _preview(draft: Draft) -> None:
    def show(share: float) -> None:
        # A preview's transaction is rolled back, so its progress cannot be in the database.
        cache.set(_progress_key(draft), share, timeout=3600)

    try:
        if draft.preview_asked_at and draft.preview_asked_at < timezone.now() - _PATIENCE:
            raise Refused("The preview did not finish within an hour. Try again, or split the file.")
        with stored_path(draft.file.name) as path:
            outcome: Report | Refused = preview_import(
                path=path,
                name=draft.name,
                mapping=read_mapping(draft.mapping),
                source=draft.source,
                observed_at=draft.observed_at,
                on_progress=show,
            )
    except Unavailable:
        raise
    except Refused as refusal:
        outcome = refusal
    _keep(draft, outcome)


@transaction.atomic
def _keep(draft: Draft, outcome: Report | Refused) -> None:
    screen = admit_write()
    preview: dict[str, Any]
    if isinstance(outcome, Refused):
        preview = {"refusal": admitted(screen, str(outcome))}
    else:
        preview = {
            "counts": {name: outcome.counts[name] for name in COUNTS},
            "problems": list(screened(screen, outcome.problems[:PROBLEMS_SHOWN])),
            "message": outcome.message,
            "held": outcome.held,
        }
    Draft.objects.filter(id=draft.id, revision=draft.revision).update(preview=preview)


def _progress_key(draft: Draft) -> str:
    return f"import-preview:{draft.id}:{draft.revision}"
