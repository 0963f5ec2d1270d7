import uuid

from celery import shared_task

from erasure import anchors, progress


@shared_task
def purge(request_id: str) -> None:
    progress.run_purge(uuid.UUID(request_id))


@shared_task
def scrub() -> None:
    progress.run_scrub()


@shared_task
def verify(request_id: str) -> None:
    progress.run_verification(uuid.UUID(request_id))


@shared_task
def sweep() -> None:
    progress.requeue()


@shared_task
def anchor_audit_log() -> None:
    anchors.anchor_head()
