from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from access.policy import UserRequest, allow
from access.roles import Role
from claims.admin_pages.forms import TYPE_LABELS, FieldForm, NewFieldForm, TrustForm
from claims.models import Predicate, Source
from claims.predicates import change_predicate, create_predicate
from claims.resolution.types import CERTAIN
from claims.sources import change_confidence
from claims.values import ValueType
from gate.errors import Conflict
from gate.mentions import strings_in
from gate.screen import current_screen
from ui.forms import refusals_on


@allow(Role.ADMIN)
def fields(request: UserRequest) -> HttpResponse:
    redact = current_screen().redact
    rows = [
        (it, TYPE_LABELS[ValueType(it.type)], it.epsilon * 100 / CERTAIN, redact(", ".join(it.allowed)))
        for it in Predicate.objects.all()
    ]
    return render(request, "claims/fields.html", {"rows": rows, "sources": Source.objects.all()})


@allow(Role.ADMIN)
def new_field(request: UserRequest) -> HttpResponse:
    form = NewFieldForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return redirect("claims:field", create_predicate(name=form.name(), by=request.user, **form.cleaned_data).id)
    return render(request, "claims/field.html", {"form": form})


@allow(Role.ADMIN)
def field(request: UserRequest, pk: int) -> HttpResponse:
    predicate = get_object_or_404(Predicate, pk=pk)
    if any(map(current_screen().mentions, strings_in(predicate.allowed))):
        raise Conflict(
            "This field's allowed values name someone who is blocked. It can be edited once they are erased."
        )
    form = FieldForm(request.POST or None, predicate)
    if form.is_valid():
        with refusals_on(form):
            change_predicate(predicate_id=pk, by=request.user, **form.cleaned_data)
            messages.success(request, f"{form.cleaned_data['label']} is saved.")
            return redirect("claims:fields")
    context = {"form": form, "predicate": predicate, "type": TYPE_LABELS[ValueType(predicate.type)]}
    return render(request, "claims/field.html", context)


@allow(Role.ADMIN)
def source_trust(request: UserRequest, pk: int) -> HttpResponse:
    source = get_object_or_404(Source, pk=pk)
    form = TrustForm(request.POST or None, source, list(Predicate.objects.all()))
    if form.is_valid():
        confidence = form.cleaned_data["confidence"]
        change_confidence(source=source, confidence=confidence, by_predicate=form.by_predicate(), by=request.user)
        messages.success(request, "Saved. It counts from the next time that this source says something.")
        return redirect("claims:source_trust", pk)
    return render(request, "claims/source_trust.html", {"form": form, "source": source})
