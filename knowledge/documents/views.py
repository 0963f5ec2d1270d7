"""The pages of documents."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow, allow_signed_in, require_role
from access.roles import Role
from claims.reading import names_of
from claims.subjects import NO_SUCH_SUBJECT, find_subject, group_ids, head_id
from gate.errors import NotFound
from gate.screen import current_screen
from knowledge.chunking import HEADING
from knowledge.documents import publishing
from knowledge.documents.diff import differences
from knowledge.documents.forms import EndForm, ListForm, VersionForm
from knowledge.documents.picture import picture_of
from knowledge.documents.reading import History, Version, history_of, list_documents, sections_of, text_of
from knowledge.forms import MomentForm
from ui.dates import day
from ui.forms import refusals_on
from ui.paging import paginate


@allow_signed_in
def documents(request: UserRequest) -> HttpResponse:
    form, account_id = ListForm(request.GET), _account_in(request)
    moment, screen = form.moment(), current_screen()
    account_ids = group_ids(find_subject(account_id)) if account_id else None
    page = paginate(request, list_documents(moment, words=form.cleaned_data["q"], account_ids=account_ids))
    names = names_of({id for id in (account_id, *(document.account_id for document in page)) if id})
    rows = [(document, screen.redact(document.title), names.get(document.account_id)) for document in page]
    context = {
        "form": form,
        "page": page,
        "rows": rows,
        "account_id": account_id,
        "account": names.get(account_id or 0),
    }
    return render(request, "knowledge/documents.html", context)


@allow_signed_in
def document(request: UserRequest, pk: int) -> HttpResponse:
    form, now = MomentForm(request.GET), timezone.now()
    moment = form.moment()
    history, at = history_of(pk, moment.known_at), moment.at or moment.known_at or now
    number = request.GET.get("version")
    shown = history.numbered(number) if number else history.in_force(at)
    context = {
        **_about(history, shown),
        "form": form,
        "moment": moment,
        "at": at,
        "shown": shown,
        "in_force": history.in_force(at),
        "previous": shown and history.before(shown),
        "picture": picture_of(history, at=at, now=now),
        "sections": [(positions, _paragraphs(text)) for positions, text in sections_of(shown.revision)]
        if shown
        else [],
    }
    return render(request, "knowledge/document.html", context)


@allow_signed_in
def compare(request: UserRequest, pk: int) -> HttpResponse:
    history = history_of(pk)
    new = history.numbered(request.GET["to"]) if "to" in request.GET else history.versions[-1]
    old = history.numbered(request.GET["from"]) if "from" in request.GET else history.before(new) or new
    blocks = differences(text_of(old.revision), text_of(new.revision))
    return render(request, "knowledge/compare.html", {**_about(history), "old": old, "new": new, "blocks": blocks})


@allow(Role.AGENT)
def add(request: UserRequest, pk: int | None = None) -> HttpResponse:
    history = history_of(pk) if pk else None
    account_id = None if history else _account_in(request)
    about = _about(history) if history else {"account": account_id and names_of([account_id]).get(account_id)}
    form = VersionForm(request.POST or None, request.FILES or None, initial={"title": about.get("title")})
    if form.is_valid():
        with refusals_on(form):
            key = history.document.key if history else None
            draft = publishing.prepare_version(key=key, account=account_id, **form.details())
            revision = publishing.publish(draft, by=request.user)
            messages.success(request, f"Version {revision.number} is in force from {day(revision.valid_from)}.")
            return redirect(reverse("knowledge:document", args=[revision.document_id]) + f"?version={revision.number}")
    return render(request, "knowledge/add_version.html", {**about, "form": form})


@allow(Role.AGENT, Role.PRIVACY)
def end_or_remove(request: UserRequest, pk: int) -> HttpResponse:
    """An officer sees the choice too, and can only ask for the removal."""
    form = EndForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        require_role(request.user, Role.AGENT)
        with refusals_on(form):
            ending = publishing.end_document(document=pk, by=request.user, **form.cleaned_data)
            messages.success(request, f"It ends on {day(ending.at)}. Earlier dates still show it.")
            return redirect("knowledge:document", pk)
    return render(request, "knowledge/end_or_remove.html", {**_about(history_of(pk)), "form": form})


@allow(Role.AGENT)
@require_POST
def undo_ending(request: UserRequest, pk: int, ending: int) -> HttpResponse:
    publishing.undo_ending(document_id=pk, ending_id=ending, by=request.user)
    messages.success(request, "The ending is undone.")
    return redirect("knowledge:document", pk)


def _account_in(request: UserRequest) -> int | None:
    if not (text := request.GET.get("account")):
        return None
    if not text.isdecimal() or len(text) > 18:
        raise NotFound(NO_SUCH_SUBJECT)
    return find_subject(int(text)).id


def _about(history: History, shown: Version | None = None) -> dict[str, Any]:
    if not history.versions:
        raise NotFound("This document had not been added by then.")
    account_id = history.document.account_id and head_id(history.document.account_id, None)
    return {
        "history": history,
        "document": history.document,
        "key": current_screen().redact(history.document.key),
        "title": (shown or history.versions[-1]).revision.title,
        "account_id": account_id,
        "account": account_id and names_of([account_id]).get(account_id),
    }


def _paragraphs(text: str) -> list[tuple[int, str]]:
    """Each with its heading level, which is 0 for running text."""
    matches = ((HEADING.fullmatch(paragraph), paragraph) for paragraph in text.split("\n\n"))
    return [(len(heading[1]), heading[2]) if heading else (0, paragraph) for heading, paragraph in matches]
