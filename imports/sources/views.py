from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.audit import audit
from access.policy import UserRequest, allow, allow_signed_in
from access.roles import Role
from claims.models import Source
from gate.screen import current_screen
from imports.mapping import read_mapping
from imports.saved import find_mapping, forget_mapping
from imports.sources.fix_list import COLUMNS, fix_list
from imports.sources.overview import find_source, health_of
from ui.downloads import attachment, download
from ui.paging import paginate

_FIXES_SHOWN = 10


@allow_signed_in
def sources(request: UserRequest) -> HttpResponse:
    page = paginate(request, Source.objects.values_list("id", flat=True))
    return render(request, "imports/sources.html", {"page": page, "sources": health_of(page.rows)})


@allow_signed_in
def source(request: UserRequest, pk: int) -> HttpResponse:
    found = find_source(pk)
    context = {
        "source": found,
        "health": health_of([pk])[0],
        "screen": current_screen(),
        "page": paginate(request, found.imports.select_related("by").defer("mapping").order_by("-id"), size=20),
        "syncs": found.syncs.order_by("id"),
        "mappings": [(saved, read_mapping(saved.toml)) for saved in found.mappings.select_related("by").order_by("id")],
        "fixes": fix_list(pk)[:_FIXES_SHOWN],
        "base_url": settings.BASE_URL,
    }
    return render(request, "imports/source.html", context)


@allow_signed_in
def fixes(request: UserRequest, pk: int) -> HttpResponseBase:
    name, rows = f"{find_source(pk).name} fix list", [fix[: len(COLUMNS)] for fix in fix_list(pk)]
    file = download(name=name, format=request.GET.get("format", "csv"), columns=COLUMNS, rows=rows)
    audit("fix_list.exported", by=request.user, source=pk, rows=len(rows))
    return file


@allow_signed_in
def mapping_file(request: UserRequest, pk: int) -> HttpResponse:
    saved, redact = find_mapping(pk), current_screen().redact
    headers = attachment(f"{redact(saved.source.name)} mapping", "toml")
    return HttpResponse(redact(saved.toml), content_type="application/toml; charset=utf-8", headers=headers)


@allow(Role.AGENT, Role.ADMIN)
@require_POST
def delete_mapping(request: UserRequest, pk: int) -> HttpResponse:
    source_id = forget_mapping(mapping_id=pk, by=request.user)
    messages.success(request, "The mapping is deleted.")
    return redirect("imports:source", source_id)
