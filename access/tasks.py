from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore

from access.chain import watch_chain
from access.notices import mail_notice, tidy_notices
from access.password_links import mail_link


@shared_task
def mail_notice_task(notice_id: int) -> None:
    mail_notice(notice_id=notice_id)


@shared_task
def sweep_notices() -> None:
    """Queues again what a lost broker or a failing mail server dropped."""
    for notice_id in tidy_notices():
        mail_notice_task.delay(notice_id)


@shared_task(autoretry_for=(OSError,), retry_backoff=30, max_retries=6)
def mail_link_task(user_id: int) -> None:
    mail_link(user_id=user_id)


@shared_task
def check_audit_log(in_full: bool = False) -> None:
    watch_chain(in_full=in_full)


@shared_task
def drop_ended_sessions() -> None:
    SessionStore.clear_expired()
