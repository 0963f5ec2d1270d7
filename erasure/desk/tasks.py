from celery import shared_task

from erasure.desk.reminders import send_reminders


@shared_task
def remind() -> None:
    send_reminders()
