from celery import shared_task

from access.notices import mail_notice, tidy_notices


@shared_task
def mail_notice_task(notice_id: int) -> None:
    mail_notice(notice_id=notice_id)


@shared_task
def sweep_notices() -> None:
    """Queues again what a lost broker or a failing mail server dropped."""
    for notice_id in tidy_notices():
        mail_notice_task.delay(notice_id)
