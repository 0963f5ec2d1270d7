"""The pages on which an agent adds a record or acts on a fact."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow
from access.roles import Role
from claims.models import Predicate, Subject
from claims.public_ids import public_ids
from claims.reading import NOW, Moment
from claims.subjects import find_subject
from gate.errors import Conflict, NotFound
from handoff.moment import moment_query
from handoff.record.creating import NewRecordForm
from handoff.record.effects import Done, carry_out, rehearse
from handoff.record.inputs import fingerprint, records_named
from handoff.record.labels import shown_names
from handoff.record.opening import opens_record
from handoff.record.operations import OPERATIONS, Operation
from handoff.record.overview import SHOWN_ELSEWHERE
from handoff.record.reasons import what_was_done
from handoff.record.target import target_of
from ui.forms import refusals_on

_MOST_NAMESAKES = 3


@allow(Role.AGENT)
def new_record(request: UserRequest, kind: str) -> HttpResponse:
    """As it is typed, htmx asks for records of a like name, so that fewer duplicates are made."""
    form = NewRecordForm(kind, request.POST or None, initial=_employer(request))
    if form.is_valid() and not request.htmx:
        with refusals_on(form):
            return redirect("handoff:subject", form.create(by=request.user).id)
    name = form.is_bound and form.cleaned_data.get("name")
    alike = records_named(name.text, kind=kind, most=_MOST_NAMESAKES) if name else {}
    template = "handoff/record/new_hints.html" if request.htmx else "handoff/record/new.html"
    return render(request, template, {"form": form, "kind": kind, "alike": alike})


def _employer(request: UserRequest) -> dict[str, str]:
    number = request.GET.get("account", "")
    account = find_subject(int(number)).id if number.isdecimal() and len(number) < 19 else None
    return {"works_at": shown_names([account])[account]} if account else {}


@allow(Role.AGENT)
@opens_record
def choose_field(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    offered = Predicate.objects.filter(Q(applies_to="") | Q(applies_to=subject.kind)).exclude(name__in=SHOWN_ELSEWHERE)
    return render(request, "handoff/record/fields.html", {"subject": subject, "fields": offered.order_by("label")})


@allow(Role.AGENT)
@opens_record
def operate(request: UserRequest, subject: Subject, moment: Moment, name: str) -> HttpResponse:
    """A post is carried out only if its effect has been shown. Until then, and for htmx, it is rehearsed."""
    if name not in OPERATIONS:
        raise NotFound("There is no such operation.")
    target = target_of(request, subject, moment)
    form = OPERATIONS[name](target, request.POST if request.method == "POST" else None)
    effects, shown = [], ""
    if form.is_valid():
        shown = fingerprint(repr({key: value for key, value in form.cleaned_data.items() if key != "reason"}))
        with refusals_on(form):
            if request.POST.get("shown") == shown and not request.htmx:
                return finished(request, form, carry_out(operation=form, by=request.user))
            effects = rehearse(operation=form, by=request.user)
    context = {
        "subject": subject,
        "form": form,
        "effects": effects,
        "shown": shown,
        "taken_back": [(entry, what_was_done(entry, target.labels.text(entry))) for entry in target.entries],
        "name": name,
    }
    return render(request, "handoff/record/effect.html" if request.htmx else "handoff/record/operate.html", context)


@allow(Role.AGENT)
@require_POST
@opens_record
def operate_at_once(request: UserRequest, subject: Subject, moment: Moment, name: str) -> HttpResponse:
    """For what takes one click, and one more to undo."""
    form = OPERATIONS[name](target_of(request, subject, moment), {})
    form.full_clean()
    try:
        return finished(request, form, carry_out(operation=form, by=request.user))
    except Conflict as conflict:
        messages.warning(request, f"Nothing was changed. {conflict}")
        return _back_to(subject, moment)


def finished(request: UserRequest, form: Operation, done: Done) -> HttpResponse:
    target, message = form.target, form.done
    if done.undoable:
        query = moment_query(NOW, field=target.predicate.id, entry=public_ids(done.undoable))
        undo = reverse("handoff:operate", args=[target.subject.id, "retract"]) + query
        message = format_html('{} <a href="{}">Undo</a>', message, undo)
    messages.success(request, message)
    return _back_to(target.subject, target.moment)


def _back_to(subject: Subject, moment: Moment) -> HttpResponse:
    return redirect(reverse("handoff:subject", args=[subject.id]) + moment_query(moment))
