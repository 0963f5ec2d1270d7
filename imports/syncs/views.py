from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow
from access.roles import Role
from gate.errors import Conflict
from gate.screen import current_screen
from imports.models import Sync
from imports.sources.overview import find_source
from imports.syncs.forms import BucketForm, FolderForm
from imports.syncs.managing import check_now, delete_sync, find_sync, save_sync
from ui.forms import refusals_on


@allow(Role.ADMIN)
@sensitive_post_parameters("secret")
def new(request: UserRequest, pk: int, kind: str) -> HttpResponse:
    return _edit(request, Sync(source=find_source(pk), kind=kind))


@allow(Role.ADMIN)
@sensitive_post_parameters("secret")
def edit(request: UserRequest, pk: int) -> HttpResponse:
    sync = find_sync(pk)
    if current_screen().mentions(f"{sync.location}\n{sync.pattern}"):
        raise Conflict("These settings name someone who is blocked, so they cannot be shown or changed for now.")
    return _edit(request, sync)


@allow(Role.AGENT, Role.ADMIN)
@require_POST
def check(request: UserRequest, pk: int) -> HttpResponse:
    sync = check_now(sync_id=pk)
    messages.success(request, "Claimbook is looking for new files.")
    return redirect("imports:source", sync.source_id)


@allow(Role.ADMIN)
@require_POST
def delete(request: UserRequest, pk: int) -> HttpResponse:
    sync = delete_sync(sync_id=pk, by=request.user)
    messages.success(request, "The sync is removed. What it imported stays.")
    return redirect("imports:source", sync.source_id)


def _edit(request: UserRequest, sync: Sync) -> HttpResponse:
    form = (FolderForm if sync.kind == Sync.Kind.FOLDER else BucketForm)(request.POST or None, instance=sync)
    if form.is_valid():
        with refusals_on(form):
            found = save_sync(sync, secret=form.cleaned_data.get("secret", ""), by=request.user)
            saved = "is paused" if found is None else f"is saved, and sees {found:,} matching file{pluralize(found)}"
            messages.success(request, f"The sync {saved}.")
            return redirect("imports:source", sync.source_id)
    context = {"form": form, "sync": sync, "source": find_source(sync.source_id), "roots": settings.SYNC_FOLDERS}
    return render(request, "imports/sync.html", context)
