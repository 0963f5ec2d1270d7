"""Telling a user that something waits for them: in the app, and by e-mail where that is set up."""

from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.utils import timezone

from access.models import Notice, User

MAILING_PERIOD = timedelta(days=2)
KEEPING_PERIOD = timedelta(days=180)


def notify(user: User, text: str, url: str) -> None:
    """`text` is fixed wording without customer data, since mail cannot be erased; `url` is a path of ours.

    A notice that the user has yet to read is not repeated.
    """
    if not url.startswith("/") or url.startswith("//"):
        raise ValueError("A notice links to a path of this installation.")
    if not user.is_current or user.notices.filter(text=text, url=url, read_at=None).exists():
        return
    notice = Notice.objects.create(
        user=user, text=text, url=url, awaits_mail=settings.EMAIL_CONFIGURED and bool(user.email)
    )
    if notice.awaits_mail:
        from access.tasks import mail_notice_task

        transaction.on_commit(lambda: mail_notice_task.delay(notice.pk), robust=True)


def mark_read(*, user: User, notice_id: int | None = None) -> None:
    """One notice, or all of the user's."""
    notices = user.notices.filter(read_at=None)
    (notices if notice_id is None else notices.filter(pk=notice_id)).update(read_at=timezone.now())


@transaction.atomic
def mail_notice(*, notice_id: int) -> None:
    waiting = Notice.objects.select_for_update(skip_locked=True).filter(awaits_mail=True)
    if notice := waiting.filter(pk=notice_id).first():
        if notice.read_at is None and notice.user.is_current:
            body = f"{notice.text}\n\n{settings.BASE_URL}{notice.url}\n"
            send_mail(f"Claimbook: {' '.join(notice.text.split())}", body, None, [notice.user.email])
        waiting.filter(pk=notice_id).update(awaits_mail=False)


def tidy_notices() -> list[int]:
    """Drop old notices, give up on mail that has failed for days, and return the ids still to be mailed."""
    now = timezone.now()
    Notice.objects.filter(read_at__lt=now - KEEPING_PERIOD).delete()
    waiting = Notice.objects.filter(awaits_mail=True)
    waiting.filter(created_at__lt=now - MAILING_PERIOD).update(awaits_mail=False)
    return list(waiting.values_list("pk", flat=True))
