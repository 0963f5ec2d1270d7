"""Hands a request's next step to a worker. A message that is lost costs only time: the sweep sends it again."""

from erasure.models import Request, Step
from gate.queueing import queue_task

_TASKS = {
    Step.PURGE: "erasure.tasks.purge",
    Step.OUTSIDE: "erasure.tasks.purge",
    Step.SCRUB: "erasure.tasks.scrub",
    Step.VERIFY: "erasure.tasks.verify",
    Step.SIGN: "erasure.tasks.verify",
}


def queue(request: Request) -> None:
    if request.step and not request.held_at:
        queue_task(_TASKS[Step(request.step)], *([] if request.step == Step.SCRUB else [str(request.id)]))
