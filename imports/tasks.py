from celery import shared_task

from imports.sweep import delete_abandoned, requeue
from imports.wizard.previews import make_preview
from imports.working import advance


@shared_task
def advance_source(source_id: int) -> None:
    advance(source_id=source_id)


@shared_task
def preview_draft(draft_id: int) -> None:
    make_preview(draft_id=draft_id)


@shared_task
def sweep() -> None:
    requeue()


@shared_task
def tidy() -> None:
    delete_abandoned()
