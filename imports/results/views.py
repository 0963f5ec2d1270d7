from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.audit import audit
from access.policy import UserRequest, allow, allow_signed_in
from access.roles import Role
from gate.screen import current_screen
from imports.engine.report import MAX_LISTED_PROBLEMS
from imports.models import Import
from imports.queue import ask_to_undo, confirm_import, discard_import, find_import, take_again
from imports.results.problems import problem_table, shown_problems
from imports.sweep import HELD_LIFE
from imports.working import runnable
from ui.downloads import download
from ui.paging import paginate

State = Import.State
importers = allow(Role.AGENT, Role.ADMIN)


@allow_signed_in
def run(request: UserRequest, pk: int) -> HttpResponse:
    found = find_import(pk)
    is_busy = found.state in (State.QUEUED, State.RUNNING, State.UNDOING)
    if request.htmx and not is_busy:
        return HttpResponse(headers={"HX-Refresh": "true"})
    page = paginate(request, found.problems.order_by("row", "id"))
    context = {
        "run": found,
        "screen": current_screen(),
        "is_busy": is_busy,
        "is_behind_another": found.state == State.QUEUED and found.file and not runnable().filter(id=pk).exists(),
        "can_retry": found.state == State.FAILED and found.taken_files.exists(),
        "held_until": found.created_at + HELD_LIFE,
        "page": page,
        "problems": shown_problems(found, page),
        "most_listed": MAX_LISTED_PROBLEMS,
    }
    return render(request, "imports/run_progress.html" if request.htmx else "imports/run.html", context)


@allow_signed_in
def bad_rows(request: UserRequest, pk: int) -> HttpResponseBase:
    columns, rows = problem_table(find_import(pk))
    file = download(name=f"import {pk} bad rows", format=request.GET.get("format", "csv"), columns=columns, rows=rows)
    audit("import.bad_rows_exported", by=request.user, run=pk, rows=len(rows))
    return file


@importers
@require_POST
def confirm(request: UserRequest, pk: int) -> HttpResponse:
    confirm_import(run_id=pk, by=request.user)
    return redirect("imports:run", pk)


@importers
@require_POST
def discard(request: UserRequest, pk: int) -> HttpResponse:
    discard_import(run_id=pk, by=request.user)
    return redirect("imports:run", pk)


@importers
@require_POST
def undo(request: UserRequest, pk: int) -> HttpResponse:
    ask_to_undo(run_id=pk, by=request.user)
    return redirect("imports:run", pk)


@importers
@require_POST
def retry(request: UserRequest, pk: int) -> HttpResponse:
    take_again(run_id=pk, by=request.user)
    messages.success(request, "The sync will pick the file up again, if it is still there.")
    return redirect("imports:source", find_import(pk).source_id)
