import uuid

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow
from access.roles import Role
from erasure.stores import configuring, statements
from erasure.stores.forms import STORE_FORMS, StatementForm
from erasure.stores.models import Store
from ui.forms import refusals_on


@allow(Role.ADMIN)
def stores(request: UserRequest) -> HttpResponse:
    return render(request, "erasure/stores/list.html", {"stores": list(configuring.current_stores())})


@allow(Role.ADMIN)
def add(request: UserRequest, kind: str) -> HttpResponse:
    return _edit(request, Store(kind=kind))


@allow(Role.ADMIN)
def change(request: UserRequest, store_id: int) -> HttpResponse:
    return _edit(request, configuring.current_store(store_id))


@allow(Role.ADMIN)
@require_POST
def try_connection(request: UserRequest, store_id: int) -> HttpResponse:
    works, finding = configuring.try_store(store_id=store_id, by=request.user)
    name = configuring.current_store(store_id).name
    messages.add_message(request, messages.SUCCESS if works else messages.ERROR, f"{name}: {finding}")
    return redirect("erasure:stores")


@allow(Role.ADMIN)
@require_POST
def remove(request: UserRequest, store_id: int) -> HttpResponse:
    configuring.remove_store(store_id=store_id, by=request.user)
    messages.success(request, "The store is removed.")
    return redirect("erasure:stores")


@allow(Role.PRIVACY)
def statement(request: UserRequest, id: uuid.UUID, store_id: int) -> HttpResponse:
    standing = statements.open_standing(request_id=id, store_id=store_id, by=request.user)
    form = StatementForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            statements.record_statement(request_id=id, store_id=store_id, by=request.user, **form.cleaned_data)
            messages.success(request, "Recorded. The erasure carries on.")
            return redirect("erasure:request", id)
    identifiers = statements.identifiers_to_erase(standing, by=request.user)
    context = {"standing": standing, "form": form, "identifiers": identifiers}
    return render(request, "erasure/stores/statement.html", context)


def _edit(request: UserRequest, store: Store) -> HttpResponse:
    title = store.name or f"Add a store: {store.get_kind_display()}"
    form = STORE_FORMS[store.kind](request.POST or None, store=store)
    if form.is_valid():
        with refusals_on(form):
            configuring.save_store(store=store, by=request.user, **form.cleaned_data)
            messages.success(request, f"{store.name} is saved. Every erasure of a person now includes it.")
            return redirect("erasure:stores")
    return render(request, "erasure/stores/form.html", {"store": store, "form": form, "title": title})
