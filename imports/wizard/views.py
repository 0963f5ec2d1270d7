from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow
from access.roles import Role
from claims.built_in import label_for
from claims.models import Source
from gate.errors import Refused, Unavailable
from gate.screen import current_screen
from imports.engine.report import RowProblem
from imports.mapping import read_mapping
from imports.models import Draft, Import
from imports.results.problems import through_gate
from imports.sources.overview import find_source
from imports.wizard import drafts
from imports.wizard.details import DetailsForm, questions_about
from imports.wizard.editor import MOST_LINES, Editor, with_kind
from imports.wizard.forms import KindForm, StartForm, TomlForm, UploadForm
from imports.wizard.previews import ask_for_preview, preview_progress
from imports.wizard.unknown_owners import learn_owners
from ui.forms import refusals_on

importers = allow(Role.AGENT, Role.ADMIN)
_SOURCES_SUGGESTED = 200


@importers
def new(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if request.GET.get("source", "").isdecimal():
        form.initial["source"] = find_source(int(request.GET["source"][:12])).name
    if form.is_valid():
        with refusals_on(form):
            file, source = form.cleaned_data["file"], form.cleaned_data["source"]
            draft = drafts.start_draft(file, name=file.name, size=file.size, source=source, by=request.user)
            return redirect("imports:columns", draft.id)
    context = {
        "form": form,
        "limit": settings.IMPORT_LIMIT_MB,
        "sources": _source_names(),
        "drafts": Draft.objects.filter(by=request.user).defer("mapping", "preview").order_by("-id"),
        "recent": Import.objects.select_related("source", "by").defer("mapping").order_by("-id")[:5],
    }
    return _page(request, "new", None, context)


@importers
def columns(request: UserRequest, pk: int) -> HttpResponse:
    draft, action = drafts.find_draft(pk, by=request.user), request.POST.get("action")
    with drafts.opened(draft) as (table, mapping):
        # The form names columns by position, so it only fits the mapping that it was made from.
        is_current = request.POST.get("revision") == str(draft.revision)
        form = Editor(request.POST if is_current else None, table=table, mapping=mapping)
        if request.POST and not is_current:
            messages.warning(request, "The mapping was changed meanwhile. This is how it stands now.")
        if form.is_valid():
            with refusals_on(form):
                edited = form.edited(with_all_columns=action == "all")
                questions_about(table, edited)
                drafts.change_draft(draft, mapping=edited)
                return redirect("imports:details" if action == "details" else "imports:columns", pk)
    context = {"form": form, "kind_form": KindForm(initial={"kind": mapping.kind}), "most_lines": MOST_LINES}
    return _page(request, "columns", draft, context | {"mapping": mapping})


@importers
@require_POST
def restart(request: UserRequest, pk: int) -> HttpResponse:
    """Map the file afresh: as another kind of record if one is given, else as it would be proposed."""
    draft, form = drafts.find_draft(pk, by=request.user), KindForm(request.POST)
    with drafts.opened(draft) as (table, mapping):
        if form.is_valid():
            drafts.change_draft(draft, mapping=with_kind(mapping, table, form.cleaned_data["kind"]), notes=[])
        else:
            drafts.propose_again(draft, table)
    return redirect("imports:columns", pk)


@importers
def toml(request: UserRequest, pk: int) -> HttpResponse:
    draft = drafts.find_draft(pk, by=request.user)
    form = TomlForm(request.POST or None, initial={"toml": current_screen().redact(draft.mapping)})
    if form.is_valid():
        with refusals_on(form):
            draft.mapping = form.cleaned_data["toml"]
            with drafts.opened(draft) as (table, mapping):
                questions_about(table, mapping)
            drafts.change_draft(draft, mapping=mapping, notes=[])
            return redirect("imports:columns", pk)
    return _page(request, "toml", draft, {"form": form})


@importers
def details(request: UserRequest, pk: int) -> HttpResponse:
    draft = drafts.find_draft(pk, by=request.user)
    with drafts.opened(draft) as (table, mapping):
        try:
            form = DetailsForm(
                request.POST if request.method == "POST" else None, draft=draft, table=table, mapping=mapping
            )
        except Unavailable:
            raise
        except Refused as refusal:
            messages.error(request, current_screen().redact(str(refusal)))
            return redirect("imports:columns", pk)
    if form.is_valid():
        with refusals_on(form):
            source = drafts.source_name(form.cleaned_data["source"])
            drafts.change_draft(draft, mapping=form.answered(), observed_at=form.observed_at(), source=source)
            learn_owners(aliases=form.aliases(), by=request.user)
            ask_for_preview(draft)
            return redirect("imports:preview", pk)
    return _page(request, "details", draft, {"form": form, "sources": _source_names()})


@importers
def preview(request: UserRequest, pk: int) -> HttpResponse:
    draft = drafts.find_draft(pk, by=request.user)
    if request.htmx:
        if draft.preview or not draft.preview_asked_at:
            return HttpResponse(headers={"HX-Refresh": "true"})
        return render(request, "imports/preview_progress.html", {"draft": draft, "progress": preview_progress(draft)})
    if not draft.preview_asked_at:
        return redirect("imports:details", pk)
    form = StartForm(request.POST or None, initial={"revision": draft.revision})
    if form.is_valid():
        return redirect("imports:run", drafts.import_draft(draft, **form.cleaned_data, by=request.user).id)
    mapping, done = read_mapping(draft.mapping), Import.objects.filter(state=Import.State.DONE)
    context = {
        "form": form,
        "progress": preview_progress(draft),
        "problems": through_gate([RowProblem(*row) for row in (draft.preview or {}).get("problems", ())]),
        "new_fields": list(map(label_for, drafts.new_fields(mapping))),
        "mapping": mapping,
        "is_late": done.filter(source__name=draft.source, observed_at__gt=draft.observed_at).exists(),
    }
    return _page(request, "preview", draft, context)


@importers
@require_POST
def ask_admins(request: UserRequest, pk: int) -> HttpResponse:
    drafts.ask_admins(drafts.find_draft(pk, by=request.user))
    messages.success(request, "The admins have been asked to start this import. It waits for them for a day.")
    return redirect("imports:preview", pk)


@importers
@require_POST
def cancel(request: UserRequest, pk: int) -> HttpResponse:
    drafts.discard_draft(drafts.find_draft(pk, by=request.user))
    messages.success(request, "The upload is deleted. Nothing was imported.")
    return redirect("imports:new")


def _source_names() -> list[str]:
    return list(Source.objects.values_list("name", flat=True)[:_SOURCES_SUGGESTED])


def _page(request: UserRequest, step: str, draft: Draft | None, context: dict[str, object]) -> HttpResponse:
    return render(request, f"imports/{step}.html", context | {"draft": draft, "screen": current_screen(), "step": step})
