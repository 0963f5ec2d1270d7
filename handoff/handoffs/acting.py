"""The forms and buttons that make and change handoffs."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow
from access.roles import Role
from claims.models import ACCOUNT, Subject
from claims.public_ids import stored_id
from claims.reading import Moment
from gate.errors import Conflict, NotFound
from handoff.book import book_of, owner_asked_for, owners
from handoff.contests.forms import SettleForm, cleaned
from handoff.contests.settling import settle_one
from handoff.handoffs import carrying, closing, sending
from handoff.handoffs.forms import CarryForm, ClosingForm, HandOffForm
from handoff.handoffs.reading import waiting_handoffs
from handoff.record.opening import opens_record
from handoff.returning import go_back
from ui.forms import refusals_on


@allow(Role.AGENT)
@opens_record
def hand_off_account(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    if subject.kind != ACCOUNT:
        raise NotFound("Only an account can be handed off.")
    return _hand_off(request, [subject.id], "handoff/handoffs/new_account.html", subject=subject)


@allow(Role.AGENT)
def hand_off_book(request: UserRequest) -> HttpResponse:
    """Anyone's book, since its owner may be ill or gone."""
    owner = owner_asked_for(request)
    return _hand_off(request, book_of(owner), "handoff/handoffs/new_book.html", owner=owner, owners=owners())


def _hand_off(request: UserRequest, account_ids: list[int], template: str, **context: object) -> HttpResponse:
    form = HandOffForm(request.POST if request.method == "POST" else None, by=request.user)
    if form.is_valid():
        with refusals_on(form):
            handoff = sending.hand_off(account_ids=account_ids, **form.answers(), by=request.user)
            messages.success(request, "The handoff is sent. The owner changes once it is accepted.")
            return redirect(handoff)
    waiting = list(waiting_handoffs(account_ids).values())
    return render(
        request, template, context | {"form": form, "waiting": waiting, "size": len(account_ids) - len(waiting)}
    )


@allow(Role.AGENT)
@require_POST
def accept(request: UserRequest, pk: int) -> HttpResponse:
    return _do(request, pk, lambda: closing.accept(handoff_id=pk, by=request.user), "You are now the owner.")


@allow(Role.AGENT)
@require_POST
def decline(request: UserRequest, pk: int) -> HttpResponse:
    note = cleaned(ClosingForm, request.POST)["note"]
    return _do(request, pk, lambda: closing.decline(handoff_id=pk, note=note, by=request.user))


@allow(Role.AGENT)
@require_POST
def withdraw(request: UserRequest, pk: int) -> HttpResponse:
    note = cleaned(ClosingForm, request.POST)["note"]
    return _do(request, pk, lambda: closing.withdraw(handoff_id=pk, note=note, by=request.user))


@allow(Role.AGENT)
@require_POST
def settle(request: UserRequest, pk: int) -> HttpResponse:
    sent = cleaned(SettleForm, request.POST)
    choice = {"slot": sent["contest"][0], "claim_id": stored_id(sent["claim"]), "seen_at": sent["seen_at"]}
    return _do(request, pk, lambda: settle_one(**choice, by=request.user))


@allow(Role.AGENT)
@require_POST
def carry(request: UserRequest, pk: int) -> HttpResponse:
    sent = cleaned(CarryForm, request.POST)
    choice = {"slots": None if sent["all"] else sent["contest"], "seen_at": sent["seen_at"]}
    return _do(request, pk, lambda: carrying.carry_over(handoff_id=pk, **choice, by=request.user))


@allow(Role.AGENT)
@require_POST
def tick(request: UserRequest, pk: int, item_id: int) -> HttpResponse:
    done = "done" in request.POST
    return _do(request, pk, lambda: sending.tick(handoff_id=pk, item_id=item_id, done=done, by=request.user))


@allow(Role.AGENT)
@require_POST
def leave_out(request: UserRequest, pk: int, account_id: int) -> HttpResponse:
    done = "That account is left out, and keeps its owner."
    return _do(request, pk, lambda: sending.leave_out(handoff_id=pk, account_id=account_id, by=request.user), done)


def _do(request: UserRequest, handoff_id: int, work: Callable[[], object], done: str = "") -> HttpResponse:
    """A conflict means that the page was out of date, so it is shown afresh."""
    try:
        work()
        messages.success(request, done)
    except Conflict as conflict:
        messages.warning(request, f"Nothing was changed. {conflict}")
    return go_back(request, reverse("handoff:handoff", args=[handoff_id]))
