from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from access.policy import UserRequest, allow
from claims.models import PERSON, Predicate
from claims.subjects import find_subject
from erasure.desk import forms, intake, review
from erasure.models import Request
from erasure.requests import FILERS, file_removal, file_value_removal
from gate.errors import NotFound
from gate.personal_data import Removable, declared
from ui.dates import day
from ui.forms import refusals_on


@allow(*FILERS)
def new(request: UserRequest) -> HttpResponse:
    """Where records match what was typed, a second step asks which is theirs."""
    form = forms.IntakeForm(request.POST or None)
    if form.is_valid() and "change" not in request.POST:
        with refusals_on(form):
            given = {field: form.cleaned_data[field] for field in ("name", "email", "phone")}
            subject = None
            if cards := intake.candidates(by=request.user, **given):
                match = forms.MatchForm(request.POST if "matched" in request.POST else None, cards=cards)
                if not match.is_valid():
                    return render(request, "erasure/match.html", {"form": form, "match": match})
                subject = match.cleaned_data["subject"] or None
            return _filed(request, intake.take_in(by=request.user, subject=subject, **form.cleaned_data))
    return render(request, "erasure/file.html", {"form": form})


@allow(*FILERS)
def file_for(request: UserRequest, pk: int) -> HttpResponse:
    person, form = person_card(pk), forms.FilingForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return _filed(request, intake.take_in(by=request.user, subject=person.id, **form.cleaned_data))
    return render(request, "erasure/file.html", {"form": form, "person": person})


@allow(*FILERS)
def remove_value(request: UserRequest, pk: int, predicate_id: int) -> HttpResponse:
    subject, field = find_subject(pk), get_object_or_404(Predicate, id=predicate_id)
    if not (values := review.stored_values(subject.id, field)):
        raise NotFound("That field holds no value to remove.")
    form = forms.ValueRemovalForm(request.POST or None, values=values)
    if form.is_valid():
        with refusals_on(form):
            fact, reason = values[form.cleaned_data["value"]].fact, form.cleaned_data["reason"]
            filed = file_value_removal(by=request.user, subject=pk, predicate_id=field.id, fact=fact, reason=reason)
            return _filed(request, filed)
    about = f"{field.label} of {intake.cards_of([subject.id])[0].name}"
    return render(request, "erasure/remove.html", {"form": form, "kind": "value", "about": about})


@allow(*FILERS)
def remove(request: UserRequest, kind: str, pk: int) -> HttpResponse:
    if kind not in {thing.kind for thing in declared(Removable)} or not (about := review.thing_shown(kind, pk)):
        raise NotFound("There is no such thing to remove, or it holds nothing.")
    form = forms.RemovalForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return _filed(request, file_removal(by=request.user, kind=kind, thing_id=pk, **form.cleaned_data))
    return render(request, "erasure/remove.html", {"form": form, "kind": kind, "about": about})


def person_card(pk: int) -> intake.Card:
    if (subject := find_subject(pk)).kind != PERSON:
        raise NotFound("That record is an account, not a person.")
    return intake.cards_of([subject.id])[0]


def _filed(request: UserRequest, filed: Request) -> HttpResponse:
    messages.success(request, f"Filed as {filed.reference}, due on {day(filed.due_on)}.")
    return redirect("erasure:request", filed.id)
