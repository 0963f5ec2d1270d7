"""Hands a request's next step to a worker. A message that is lost costs only time: the sweep sends it again."""

from django.db import transaction

from erasure.models import Request, Step

_TASKS = {
    Step.PURGE: "erasure.tasks.purge",
    Step.OUTSIDE: "erasure.tasks.purge",
    Step.SCRUB: "erasure.tasks.scrub",
    Step.VERIFY: "erasure.tasks.verify",
    Step.SIGN: "erasure.tasks.verify",
}


def queue(request: Request) -> None:
    if request.step and not request.held_at:
        task, arguments = _TASKS[Step(request.step)], [] if request.step == Step.SCRUB else [str(request.id)]
        transaction.on_commit(lambda: _send(task, arguments), robust=True)


def _send(task: str, arguments: list[str]) -> None:
    from celery import current_app

    # An officer must not wait for a broker that is down.
    with current_app.connection_for_write(transport_options={"max_retries": 0}) as connection:
        current_app.send_task(task, arguments, connection=connection, retry=False, ignore_result=True)
