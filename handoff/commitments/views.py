from django.http import HttpResponse
from django.shortcuts import render

from access.policy import UserRequest, allow
from access.roles import Role
from claims.models import ACCOUNT, Subject
from claims.reading import Moment
from gate.errors import NotFound
from handoff.commitments.operations import OPERATIONS
from handoff.record.effects import carry_out
from handoff.record.opening import opens_record
from handoff.record.operating import finished
from handoff.record.target import target_of
from ui.forms import refusals_on


@allow(Role.AGENT)
@opens_record
def commit(request: UserRequest, subject: Subject, moment: Moment, name: str) -> HttpResponse:
    """Takes the quick forms and buttons of the account page. As a page, it is the same form in full."""
    target = target_of(request, subject, moment)
    operation = OPERATIONS.get((target.predicate.id, name))
    if operation is None or subject.kind != ACCOUNT:
        raise NotFound("There is no such operation.")
    form = operation(target, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            return finished(request, form, carry_out(operation=form, by=request.user))
    return render(request, "handoff/commitments/form.html", {"subject": subject, "form": form})
