from celery import shared_task

from claims.margins import apply_new_margins


@shared_task
def apply_margins() -> None:
    apply_new_margins()
