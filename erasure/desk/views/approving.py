import uuid

from django.http import HttpResponse
from django.shortcuts import redirect, render

from access.policy import UserRequest, allow
from access.roles import Role
from erasure.approval import approve
from erasure.desk import review
from erasure.desk.forms import ApprovalForm, choices_in
from erasure.desk.summaries import summary_of
from erasure.models import State
from erasure.reach import known_by, subjects_of
from erasure.requests import request_for
from gate.screen import current_screen
from ui.forms import refusals_on


@allow(Role.PRIVACY)
def approval(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    erasure = request_for(request_id=id, by=request.user)
    if erasure.state != State.ACCEPTED:
        return redirect("erasure:request", id)
    identifiers = known_by(erasure, subjects_of(erasure))
    choices = choices_in(request.POST, identifiers)
    initial = {"identity_check": current_screen().redact(erasure.identity_check)} | request.POST.dict()
    data = request.POST if request.method == "POST" and "recount" not in request.POST else None
    form = ApprovalForm(data, request=erasure, identifiers=identifiers, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            identity_check = form.cleaned_data.get("identity_check", "")
            approve(request_id=id, by=request.user, identity_check=identity_check, choices=choices)
            return redirect("erasure:request", id)
    shown = review.review_of(request=erasure, by=request.user, choices=choices)
    context = {
        "erasure": erasure,
        "summary": summary_of(erasure),
        "form": form,
        "review": shown,
        "decisions": [(one, form[one.known.id]) for one in shown.identifiers if one.known.id in form.fields],
        "kept_texts": choices.keep_texts,
        "what_goes": review.what_goes(erasure),
        "other_approvers": review.other_approvers(erasure, request.user),
    }
    return render(request, "erasure/approve.html", context)
