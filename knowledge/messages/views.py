"""The pages of messages."""

import uuid

from django.contrib import messages as notices
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow, allow_signed_in
from access.roles import Role
from claims.reading import names_of
from claims.statements import Verdict
from claims.subjects import find_subject
from knowledge.messages import deciding
from knowledge.messages.adding import add_files, add_note, link_account
from knowledge.messages.extraction.running import read_again
from knowledge.messages.finding import find_message
from knowledge.messages.forms import FilesForm, LinkForm, ListForm, NoteForm, ProposalForm
from knowledge.messages.linking import find_account
from knowledge.messages.showing import Sheet, list_messages, rows_of, sheet_of
from knowledge.models import Proposal
from knowledge.switches import switches
from ui.forms import refusals_on
from ui.paging import paginate

_ACCEPTED = {
    Verdict.ADDED: "Accepted. It is now weighed with what the other sources say.",
    Verdict.CONFIRMED: "Accepted. An earlier message said the same.",
    Verdict.SUPPRESSED: "Accepted, but that value is being kept down, so it does not show.",
}


@allow_signed_in
def messages(request: UserRequest, pk: int | None = None) -> HttpResponse:
    subject, form = find_subject(pk) if pk else None, ListForm(request.GET)
    waiting = form.is_valid() and form.cleaned_data["waiting"]
    page = paginate(request, list_messages(subject=subject, waiting=waiting))
    context = {"subject": subject, "waiting": waiting, "page": page, "rows": rows_of(page.rows)}
    return render(request, f"knowledge/messages/{'of_subject' if subject else 'all'}.html", context)


@allow(Role.AGENT)
def add(request: UserRequest, pk: int | None = None) -> HttpResponse:
    account_id, upload = find_account(pk).id if pk else None, None
    pasted = "text" in request.POST
    note = NoteForm(request.POST if pasted else None, auto_id="note-%s")
    files = FilesForm(*((request.POST, request.FILES) if request.method == "POST" and not pasted else ()))
    if account_id:
        del note.fields["account"], files.fields["account"]
    if note.is_valid():
        with refusals_on(note):
            added = add_note(**note.details(), account=account_id or note.cleaned_data["account"], by=request.user)
            return redirect("knowledge:message", added.id)
    if files.is_valid():
        with refusals_on(files):
            upload = add_files(**files.details(), account=account_id or files.cleaned_data["account"], by=request.user)
            if len(upload.added) == 1 and not (upload.repeated or upload.erased or upload.problems):
                return redirect("knowledge:message", upload.added[0].id)
    account = account_id and names_of([account_id]).get(account_id)
    context = {"note": note, "files": files, "upload": upload, "account_id": account_id, "account": account}
    return render(request, "knowledge/messages/add.html", context)


@allow_signed_in
def message(request: UserRequest, pk: int) -> HttpResponse:
    return _page(request, sheet_of(find_message(pk)))


@allow_signed_in
def proposal(request: UserRequest, pk: uuid.UUID) -> HttpResponse:
    return _back_to(deciding.find_proposal(pk))


@allow(Role.AGENT)
@require_POST
def accept(request: UserRequest, pk: uuid.UUID) -> HttpResponse:
    found = deciding.find_proposal(pk)
    sheet = sheet_of(find_message(found.part.author.message_id))
    form = ProposalForm(request.POST, found, sheet.people)
    if form.is_valid():
        with refusals_on(form):
            notices.success(request, _ACCEPTED[deciding.accept(proposal_id=pk, by=request.user, **form.details())])
            return redirect("knowledge:message", sheet.message.id)
    if found.state != Proposal.State.WAITING:
        notices.warning(request, f"That proposal has already been {found.state}.")
    return _page(request, sheet, {pk: form})


@allow(Role.AGENT)
@require_POST
def reject(request: UserRequest, pk: uuid.UUID) -> HttpResponse:
    deciding.reject(proposal_id=pk, by=request.user)
    return _back_to(deciding.find_proposal(pk))


@allow(Role.AGENT)
@require_POST
def reopen(request: UserRequest, pk: uuid.UUID) -> HttpResponse:
    deciding.reopen(proposal_id=pk, by=request.user)
    return _back_to(deciding.find_proposal(pk))


@allow(Role.AGENT)
@require_POST
def link(request: UserRequest, pk: int) -> HttpResponse:
    form = LinkForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            link_account(message_id=pk, by=request.user, **form.cleaned_data)
            return redirect("knowledge:message", pk)
    return _page(request, sheet_of(find_message(pk)), linking=form)


@allow(Role.AGENT)
@require_POST
def reread(request: UserRequest, pk: int) -> HttpResponse:
    read_again(message_id=pk, by=request.user)
    return redirect("knowledge:message", pk)


def _page(
    request: UserRequest,
    sheet: Sheet,
    typed: dict[uuid.UUID, ProposalForm] | None = None,
    linking: LinkForm | None = None,
) -> HttpResponse:
    proposals = [
        (shown, (typed or {}).get(shown.proposal.id) or ProposalForm(None, shown.proposal, sheet.people))
        for shown in sheet.proposals
    ]
    context = {"sheet": sheet, "proposals": proposals, "linking": linking or LinkForm(), "switches": switches()}
    return render(request, "knowledge/messages/message.html", context)


def _back_to(proposal: Proposal) -> HttpResponse:
    return redirect(reverse("knowledge:message", args=[proposal.part.author.message_id]) + f"#proposal-{proposal.id}")
