"""One erasure that is finished, with a real receipt, and one that waits for the privacy officer."""

from datetime import timedelta

from django.utils import timezone
from django.utils.text import slugify

from access.models import User
from claimbook.demo.stories import ASKING, ERASED
from erasure.approval import approve
from erasure.models import Request
from erasure.progress import finish
from erasure.requests import file_erasure


def file_requests() -> None:
    if Request.objects.exists():
        return
    agent, officer = (User.objects.get(username=username) for username in ("dana", "priya"))

    def file(name: str, days_ago: int) -> Request:
        received_on = timezone.localdate() - timedelta(days=days_ago)
        return file_erasure(
            by=agent, subject=f"person:{slugify(name)}", received_on=received_on, reason="Asked by e-mail."
        )

    finished = file(ERASED, 9)
    approve(request_id=finished.id, by=officer, identity_check="Replied from the address that we held.")
    finish(finished.id)
    file(ASKING, 24)
