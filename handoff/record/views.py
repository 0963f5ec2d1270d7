"""The pages that only read a record."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from access.policy import UserRequest, allow_signed_in
from access.roles import Role
from claims.models import Predicate, Subject
from claims.reading import Moment
from handoff.record.opening import opens_record
from handoff.record.overview import FIELDS_A_PAGE, read_overview
from handoff.record.people import related_to
from handoff.record.target import entries_named, field_numbered
from handoff.record.why import read_values, read_why
from ui.paging import window_of

_ENTRIES_A_PAGE = 25


def render_record(
    request: UserRequest, template: str, subject: Subject, moment: Moment, **context: object
) -> HttpResponse:
    can_act = request.user.has_role(Role.AGENT) and not moment.known_at
    # A page links to hundreds of operations, and reversing each would be most of its time.
    operations = reverse("handoff:operate", args=[subject.id, "add"]).removesuffix("add/")
    shared = {"subject": subject, "moment": moment, "can_act": can_act, "operations": operations}
    return render(request, template, shared | context)


@allow_signed_in
@opens_record
def overview(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    page = read_overview(subject=subject, moment=moment, window=window_of(request, FIELDS_A_PAGE))
    return render_record(request, "handoff/record/overview.html", subject, moment, **vars(page))


@allow_signed_in
@opens_record
def people(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    related = related_to(subject, moment, Predicate.objects.in_bulk(), window_of(request))
    return render_record(request, "handoff/record/people.html", subject, moment, related=related)


@allow_signed_in
@opens_record
def why(request: UserRequest, subject: Subject, moment: Moment, predicate_id: int) -> HttpResponse:
    predicate = field_numbered(predicate_id)
    value = next(iter(entries_named(request, subject, predicate, moment.known_at)), None)
    if predicate.many and not (value and value.fact):
        values = read_values(subject=subject, predicate=predicate, moment=moment, window=window_of(request))
        return render_record(request, "handoff/record/values.html", subject, moment, **vars(values))
    window = window_of(request, _ENTRIES_A_PAGE)
    page = read_why(subject=subject, predicate=predicate, value=value, moment=moment, window=window)
    return render_record(request, "handoff/record/why.html", subject, moment, **vars(page))
