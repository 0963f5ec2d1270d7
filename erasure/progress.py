"""Moves approved requests through their steps. Every step can be killed at any point and run again."""

import uuid
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.db import Error, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from access.audit import audit
from access.installation import installation
from access.models import User
from access.policy import require_role
from access.roles import Role
from erasure.checks import could_not_run, note, record, retry_later
from erasure.hooks import Finding
from erasure.models import UNDER_WAY, Request, Result, State, Step
from erasure.purge import erase_outside, purge_rows
from erasure.queueing import queue
from erasure.receipts import sign_receipt
from erasure.requests import locked_request
from erasure.scrub import MustWait, longest_lock_estimate, scrub_storage
from erasure.verification import verify
from gate.errors import Conflict
from gate.locks import Lock, held
from gate.screen import current_screen

LONGEST_DAYTIME_LOCK = 2.0  # seconds


def run_purge(request_id: uuid.UUID) -> None:
    _run(request_id, {Step.PURGE: purge_rows, Step.OUTSIDE: erase_outside})


def run_verification(request_id: uuid.UUID) -> None:
    _run(request_id, {Step.VERIFY: verify, Step.SIGN: sign_receipt})


def run_scrub(*, now: bool = False, patience: float = 2) -> int:
    """One scrub for all the requests that wait for it. Returns how many it served.

    With `now` it runs however long its locks last, and raises `Conflict` where it has to wait for others.
    """
    current_screen()
    with held(Lock.SCRUB, wait=now) as alone:
        waiting = list(_due().filter(step=Step.SCRUB)) if alone else []
        if not waiting:
            return 0
        try:
            if not (now or any(request.scrub_asked for request in waiting) or _is_convenient()):
                raise MustWait("It would lock tables for some seconds, so it runs tonight, or when an officer asks.")
            findings = scrub_storage(patience=patience)
        except MustWait as reason:
            for request in waiting:
                record(request, Step.SCRUB, [Finding("scrub", "Scrub", Result.WAITING, detail=str(reason))])
            if now:
                raise Conflict(f"The scrub has to wait. {reason}") from reason
            return 0
        except Exception as error:
            for request in waiting:
                _fail(request, Step.SCRUB, error)
            raise
        for request in waiting:
            finish_scrub(request, findings)
        return len(waiting)


@transaction.atomic
def finish_scrub(request: Request, findings: list[Finding]) -> None:
    served = Request.objects.filter(id=request.id, step=Step.SCRUB, purged_at=request.purged_at)
    if served.update(step=Step.VERIFY, needs_scrub=False, scrub_asked=False, scrubbed_at=timezone.now()):
        record(request, Step.SCRUB, findings)
        queue(Request.objects.get(id=request.id))


@transaction.atomic
def ask_for_scrub(*, by: User) -> int:
    """Have a worker run the waiting scrub now, not tonight. Returns how many requests wait for it."""
    require_role(by, Role.PRIVACY)
    waiting = _due().filter(step=Step.SCRUB)
    if count := waiting.update(scrub_asked=True):
        queue(waiting[0])
        audit("erasure.scrub_asked", by=by, requests=count)
    return count


@transaction.atomic
def retry_now(*, request_id: uuid.UUID, by: User) -> Request:
    require_role(by, Role.PRIVACY)
    request = locked_request(request_id, State.INCOMPLETE)
    request.retry_at = None
    request.save(update_fields=["retry_at"])
    queue(request)
    return request


def requeue() -> None:
    """Roll the database forward if it is behind, and queue whatever is due."""
    current_screen()
    for request in [*_due().exclude(step=Step.SCRUB), *_due().filter(step=Step.SCRUB)[:1]]:
        queue(request)


def scrub_now() -> int:
    """Purge what is due first, so that one scrub serves everything even with no worker running."""
    current_screen()
    for request in _due().filter(step__in=[Step.PURGE, Step.OUTSIDE]):
        run_purge(request.id)
    return run_scrub(now=True, patience=60)


def finish(request_id: uuid.UUID) -> Request:
    """Run every step here and now, outside any transaction: for the demo, drills and commands."""
    run_purge(request_id)
    run_scrub(now=True, patience=60)
    run_verification(request_id)
    return Request.objects.get(id=request_id)


def _due() -> QuerySet[Request]:
    rested = Q(retry_at=None) | Q(retry_at__lte=timezone.now())
    return Request.objects.filter(rested, state__in=UNDER_WAY, held_at=None).exclude(step=Step.NONE)


def _run(request_id: uuid.UUID, steps: dict[Step, Callable[[Request], None]]) -> None:
    current_screen()
    with held(Lock.ERASURE, request_id.int % 2**31, wait=False) as alone:
        ran = False
        for step, work in steps.items() if alone else ():
            if request := _due().filter(id=request_id, step=step).first():
                ran = True
                try:
                    work(request)
                except Exception as error:
                    _fail(request, step, error)
                    raise
    if ran and (request := _due().filter(id=request_id).first()):
        queue(request)


def _fail(request: Request, step: Step, error: Exception) -> None:
    """Name the step that broke. If the database is away nothing can be noted, and the sweep starts it again."""
    with suppress(Error), transaction.atomic():
        request = locked_request(request.id)
        if request.step == step and step != Step.SIGN:
            note(request, step, could_not_run(step.value, step.label, error))
            retry_later(request)


def _is_convenient() -> bool:
    hour = timezone.localtime(timezone=installation().zone).hour
    return hour in settings.SCRUB_HOURS or longest_lock_estimate() < LONGEST_DAYTIME_LOCK
