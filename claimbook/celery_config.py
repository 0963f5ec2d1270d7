"""Celery's settings. Messages carry ids as JSON; a job's state and result live in PostgreSQL."""

from django.conf import settings

broker_url = settings.CELERY_BROKER_URL
broker_connection_retry_on_startup = True
broker_connection_max_retries = None
beat_schedule = settings.CELERY_BEAT_SCHEDULE
include = ["imports.matching.tasks"]
timezone = "UTC"

accept_content = ["json"]
task_serializer = "json"
task_ignore_result = True

# Tasks are idempotent, so one that dies with its process is delivered again.
task_acks_late = True
task_reject_on_worker_lost = True
worker_prefetch_multiplier = 1
worker_cancel_long_running_tasks_on_connection_loss = False
worker_enable_remote_control = False
