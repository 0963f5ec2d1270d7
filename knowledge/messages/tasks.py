from celery import shared_task

from gate.queueing import queue_task
from knowledge.messages.extraction.running import extract_waiting


@shared_task
def extract() -> None:
    if extract_waiting():
        queue_task(extract.name)
