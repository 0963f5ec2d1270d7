from django.http import HttpResponse
from django.shortcuts import render

from access.policy import UserRequest, allow, allow_signed_in
from access.roles import Role
from claims.models import Subject
from claims.reading import Moment
from gate.errors import NotFound
from handoff.record.opening import opens_record


@allow_signed_in
@opens_record
def overview(request: UserRequest, subject: Subject, moment: Moment, **route: int) -> HttpResponse:
    return render(request, "handoff/subject.html", {"subject": subject})


@allow(Role.AGENT)
def new_record(request: UserRequest, kind: str) -> HttpResponse:
    raise NotFound("This form is not built yet.")
