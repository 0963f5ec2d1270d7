"""Telling officers that a request needs them. A reminder names the reference and never the person."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from access.installation import pinned_installation
from access.models import User
from access.notices import notify
from access.roles import Role
from erasure.desk.deadlines import UNFINISHED, WARNING_DAYS, days_left
from erasure.models import Request, State
from ui.dates import day

# A receipt older than this is not news, as after a restore.
_RECENT = timedelta(days=2)


def send_reminders() -> int:
    """Each occasion is told once, however often this runs. Returns how many requests had a new one."""
    fresh_receipt = Q(state=State.VERIFIED, replied_at=None, verified_at__gt=timezone.now() - _RECENT)
    officers, sent = list(User.objects.current(Role.PRIVACY)), 0
    with pinned_installation():
        for request in Request.objects.filter(UNFINISHED | fresh_receipt) if officers else ():
            occasion, text = _news(request)
            if not occasion or occasion == request.reminded:
                continue
            with transaction.atomic():
                if Request.objects.filter(id=request.id, reminded=request.reminded).update(reminded=occasion):
                    sent += 1
                    for officer in officers:
                        notify(officer, f"{request.reference} {text}", reverse("erasure:request", args=[request.id]))
    return sent


def _news(request: Request) -> tuple[str, str]:
    """A name for what is most pressing now, and how to say it."""
    if request.state == State.VERIFIED:
        return "verified", "is verified, and its receipt is ready."
    if (left := days_left(request)) is None:
        return "", ""
    due = day(request.due_on)
    if left < 0:
        weeks = (-left - 1) // 7
        return f"overdue {weeks}", f"is {f'over {7 * weeks} days ' if weeks else ''}overdue: it was due on {due}."
    if left <= 1:
        return f"last day {due}", f"must be answered by {due}."
    if request.state == State.INCOMPLETE:
        return "incomplete", "is incomplete: a check failed, so there is no receipt."
    if left <= WARNING_DAYS:
        return f"week {due}", f"is due within a week, on {due}."
    if request.state == State.ACCEPTED and not request.reminded:
        return "filed", f"waits for approval. It is due on {due}."
    return "", ""
