"""The Celery app of workers and beat. Apps define tasks with `@shared_task` in their `tasks.py`."""

import os
import warnings

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "claimbook.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
# The danger that this warns of is pickle, and only JSON is accepted.
warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")

app = Celery("claimbook")
app.config_from_object("claimbook.celery_config")
app.autodiscover_tasks()
app.autodiscover_tasks(["erasure.desk"])


@signals.setup_logging.connect
def keep_django_logging(**_: object) -> None:
    """Having a receiver stops Celery from installing its own handlers, which would log values."""


@signals.worker_ready.connect
def say_alive(**_: object) -> None:
    from claimbook.operations.workers import start_heartbeat

    start_heartbeat("worker")


@signals.beat_init.connect
def say_beat_alive(**_: object) -> None:
    from claimbook.operations.workers import start_heartbeat

    start_heartbeat("beat")
