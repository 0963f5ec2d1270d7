"""What can be done to a request besides approving it. Each action says what it will do, then does it."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.models import User
from access.policy import UserRequest, allow, require_role
from access.roles import Role
from erasure import approval, progress, requests
from erasure.desk import casework, deadlines
from erasure.desk.forms import IDENTITY_EXAMPLE, NAME_NOBODY, ExtensionForm, FilingForm, note
from erasure.desk.summaries import summary_of
from erasure.models import RESTRICTION, Request, State
from erasure.reach import target_of
from gate.errors import Conflict, NotFound
from ui.forms import refusals_on


@dataclass(frozen=True)
class Action:
    label: str
    icon: str
    effect: str
    done: str
    applies: Callable[[Request], object]
    do: Callable[..., object]  # takes request_id, by and the form's fields
    fields: Callable[[Request], dict[str, forms.Field]] = lambda request: {}
    roles: tuple[Role, ...] = (Role.PRIVACY,)
    in_menu: bool = True


def _ground(help_text: str) -> Callable[[Request], dict[str, forms.Field]]:
    return lambda request: {"ground": note("Ground", help_text)}


def _is_waiting(request: Request) -> bool:
    return request.state == State.ACCEPTED


def _can_be_held(request: Request) -> bool:
    deletes = request.kind != RESTRICTION and request.state in (State.ACCEPTED, State.BLOCKED, State.INCOMPLETE)
    return deletes and not request.held_at


def _names_sought(request: Request) -> list[tuple[str, str]]:
    """By their length, since the person is blocked."""
    names = [term for term in target_of(request).search.sought if term.kind == "name"]
    return [
        (name.id, f"The name of {'+'.join(str(len(word)) for word in name.text.split())} letters") for name in names
    ]


def _erase_restricted(*, request_id: uuid.UUID, by: User, received_on: date) -> Request:
    restriction = requests.request_for(request_id=request_id, by=by)
    given = {name: getattr(restriction, name) for name in ("name", "email", "phone")}
    return requests.file_erasure(by=by, subject=restriction.about_id, received_on=received_on, **given)


ACTIONS = {
    "identity": Action(
        "Record the identity check",
        "shield",
        "An erasure cannot be approved until someone has made sure who is asking.",
        "The identity check is recorded.",
        applies=lambda request: _is_waiting(request) and request.is_about_person,
        do=casework.record_identity_check,
        fields=lambda request: {"identity_check": note("How they were identified", IDENTITY_EXAMPLE)},
        roles=requests.FILERS,
    ),
    "extend": Action(
        "Extend the due date",
        "calendar",
        "By up to two months in all. Tell the person before the present due date: the reply will be ready to copy.",
        "The due date is extended.",
        applies=deadlines.possible_extensions,
        do=deadlines.extend,
        fields=lambda request: ExtensionForm(None, dates=deadlines.possible_extensions(request)).fields,
    ),
    "hold": Action(
        "Place a legal hold",
        "lock",
        "Nothing more is deleted until the hold is released. Once approved, the data stays blocked meanwhile.",
        "The legal hold is in place.",
        applies=_can_be_held,
        do=approval.hold,
        fields=_ground(NAME_NOBODY),
    ),
    "release": Action(
        "Release the hold",
        "undo",
        "If the request is approved, the deletion starts at once and cannot be undone.",
        "The hold is released.",
        applies=lambda request: request.held_at,
        do=approval.release,
    ),
    "reject": Action(
        "Reject the request",
        "x",
        "The request is closed. Nothing is hidden or deleted.",
        "The request is rejected.",
        applies=_is_waiting,
        do=requests.reject,
        fields=_ground("The reply to them quotes it."),
    ),
    "withdraw": Action(
        "Withdraw the request",
        "undo",
        "For a request that was taken back or filed by mistake. Nothing is hidden or deleted.",
        "The request is withdrawn.",
        applies=_is_waiting,
        do=requests.withdraw,
        fields=_ground("Why it no longer stands."),
        roles=requests.FILERS,
    ),
    "lift-restriction": Action(
        "Lift the restriction",
        "undo",
        "Their data can be read and written again at once. Tell the person first.",
        "The restriction is lifted.",
        applies=deadlines.is_restricted,
        do=approval.lift_restriction,
        fields=_ground("Why it ends."),
    ),
    "erase": Action(
        "File their erasure",
        "erase",
        "For a restricted person who now asks to be forgotten. It goes to approval like any other request.",
        "The erasure is filed.",
        applies=deadlines.is_restricted,
        do=_erase_restricted,
        fields=lambda request: {"received_on": FilingForm().fields["received_on"]},
    ),
    "lift-tombstones": Action(
        "Allow it to be stored again",
        "undo",
        "For a person who has returned. Claimbook stops refusing what this request erased, so any source that still "
        "holds the old data can send it again. Nothing comes back by itself, and the receipt stays.",
        "The tombstones are lifted: this data can be stored again.",
        applies=lambda request: request.state == State.VERIFIED and not request.tombstones_lifted_at,
        do=approval.lift_tombstones,
        fields=_ground(NAME_NOBODY),
    ),
    "keep-name": Action(
        "Stop searching for a name",
        "search",
        "Only for a name that is also a word Claimbook stores for itself, such as “Blocked”. The name is left wherever "
        "it still stands, and the receipt counts it as kept.",
        "That name is kept, and the erasure runs again.",
        applies=lambda request: request.state == State.INCOMPLETE and _names_sought(request),
        do=approval.keep_name,
        fields=lambda request: {
            "identifier_id": forms.ChoiceField(label="Name", choices=_names_sought(request), widget=forms.RadioSelect)
        },
    ),
    "recipient": Action(
        "Add a recipient",
        "plus",
        "Anyone else who was given this data, such as a reseller or a mailing service.",
        "The recipient is on the list.",
        applies=lambda request: request.approved_at,
        do=casework.add_recipient,
        fields=lambda request: {"name": forms.CharField(label="Recipient", max_length=200, help_text=NAME_NOBODY)},
        in_menu=False,
    ),
}


def offered_actions(erasure: Request, user: User) -> dict[str, Action]:
    offered = ((name, action) for name, action in ACTIONS.items() if action.in_menu and user.has_role(*action.roles))
    return {name: action for name, action in offered if action.applies(erasure)}


@allow(*requests.FILERS)
def act(request: UserRequest, id: uuid.UUID, name: str) -> HttpResponse:
    if (action := ACTIONS.get(name)) is None:
        raise NotFound("There is no such action.")
    require_role(request.user, *action.roles)
    erasure = requests.request_for(request_id=id, by=request.user)
    if not action.applies(erasure):
        raise Conflict(f"“{action.label}” does not apply to this request as it stands.")
    form = forms.Form(request.POST if request.method == "POST" else None)
    form.fields = action.fields(erasure)
    if form.is_valid():
        with refusals_on(form):
            result = action.do(request_id=id, by=request.user, **form.cleaned_data)
            messages.success(request, action.done)
            return redirect("erasure:request", result.id if isinstance(result, Request) else id)
    context = {"erasure": erasure, "summary": summary_of(erasure), "action": action, "form": form}
    return render(request, "erasure/action.html", context)


@allow(Role.PRIVACY)
@require_POST
def scrub_now(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    progress.ask_for_scrub(by=request.user)
    return redirect("erasure:request", id)


@allow(Role.PRIVACY)
@require_POST
def retry(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    progress.retry_now(request_id=id, by=request.user)
    return redirect("erasure:request", id)


@allow(Role.PRIVACY)
@require_POST
def replied(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    casework.mark_replied(request_id=id, by=request.user)
    return redirect("erasure:request", id)


@allow(Role.PRIVACY)
@require_POST
def notified(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    casework.mark_notified(request_id=id, by=request.user, recipient_id=request.POST.get("recipient", ""))
    return redirect("erasure:request", id)
