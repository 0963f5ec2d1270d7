from celery import shared_task

from erasure.backups import mirror, register


@shared_task
def update_mirror() -> None:
    mirror.update_mirror()


@shared_task
def delete_expired() -> None:
    register.delete_expired()
