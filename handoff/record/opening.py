"""What every page about one record does first."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from access.audit import audit
from access.policy import UserRequest, View
from claims.models import PERSON
from claims.subjects import find_subject
from handoff.moment import moment_of


def opens_record(view: Callable[..., HttpResponseBase]) -> View:
    """Call the view with the subject and the moment instead of `pk`, and log the reading of a person.

    A key that was merged into another leads to the same page of that one.
    """

    @wraps(view)
    def opened(request: UserRequest, pk: int, **route: Any) -> HttpResponseBase:
        moment = moment_of(request)
        subject = find_subject(pk, known_at=moment.known_at)
        if subject.id != pk and request.method == "GET" and request.resolver_match:
            path = reverse(request.resolver_match.view_name, kwargs={"pk": subject.id, **route})
            return redirect(f"{path}?{request.GET.urlencode()}".removesuffix("?"))
        if subject.kind == PERSON and request.method == "GET":
            audit("person.viewed", by=request.user, subject_id=subject.id, **moment._asdict())
        return view(request, subject, moment, **route)

    return opened
