"""Recording what each step found, and what a failure does to a request."""

import logging
from collections.abc import Callable, Iterable
from datetime import timedelta

from django.utils import timezone

from erasure.hooks import Finding
from erasure.models import Check, Request, Result, State, Step

logger = logging.getLogger(__name__)

FIRST_RETRY, LONGEST_RETRY = timedelta(seconds=15), timedelta(hours=6)
ACCEPTABLE = (Result.PASSED, Result.ATTESTED, Result.RETAINED)


def record(request: Request, step: Step, findings: Iterable[Finding]) -> None:
    """Replace the step's checks, one at a time as they come, so that a page can follow them."""
    names = []
    for finding in findings:
        note(request, step, finding)
        names.append(finding.name)
    request.checks.filter(step=step).exclude(name__in=names).delete()


def note(request: Request, step: Step, finding: Finding) -> None:
    values = finding._asdict() | {"at": timezone.now()}
    Check.objects.update_or_create(request=request, step=step, name=finding.name, defaults=values)


def attempted(name: str, label: str, check: Callable[[], Iterable[Finding]]) -> Iterable[Finding]:
    """A check that could not run has failed."""
    try:
        yield from check()
    except Exception as error:
        logger.exception("The erasure check %s could not run", name)
        yield could_not_run(name, label, error)


def could_not_run(name: str, label: str, error: Exception) -> Finding:
    """Only the error's type is kept: its message may quote a value."""
    return Finding(name, label, Result.FAILED, detail=f"It could not run ({type(error).__name__}).")


def has_failed(request: Request) -> bool:
    return request.checks.exclude(result__in=ACCEPTABLE).exists()


def retry_later(request: Request) -> None:
    """The block stays, there is no receipt, and everything is tried again from the purge."""
    delay = min(FIRST_RETRY * 2 ** min(request.failures, 20), LONGEST_RETRY)
    request.state, request.step = State.INCOMPLETE, Step.PURGE
    request.failures, request.retry_at = request.failures + 1, timezone.now() + delay
    request.save(update_fields=["state", "step", "failures", "retry_at", "needs_scrub"])
