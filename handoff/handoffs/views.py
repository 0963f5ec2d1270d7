"""The pages that show handoffs."""

from typing import Any

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from access.policy import UserRequest, allow_signed_in
from access.roles import Role
from claims.known_time import pin_known_time
from claims.reading import NOW, Moment
from claims.subjects import find_subject
from gate.errors import NotFound, Refused
from handoff.contests.inbox import contests_in
from handoff.dossier.brief import A_SCREEN, read_brief
from handoff.handoffs.book_rows import book_rows
from handoff.handoffs.carrying import Contests
from handoff.handoffs.changes import changed_since, people_changed_since
from handoff.handoffs.models import Handoff
from handoff.handoffs.reading import accounts_of, find_handoff, list_handoffs, notes_of
from ui.paging import paginate, window_of

_PAGE_SIZE = 25


@allow_signed_in
def handoffs(request: UserRequest) -> HttpResponse:
    user = request.user
    tabs = {"all": ("All", Q())}
    if user.has_role(Role.AGENT):
        tabs = {"mine": ("Mine", Q(receiver=user) | Q(sender=user))} | tabs
    shown = request.GET.get("show") or next(iter(tabs))
    if shown not in tabs:
        raise Refused(f"This list shows one of: {', '.join(tabs)}.")
    page = list_handoffs(tabs[shown][1], window_of(request))
    labels = {name: label for name, (label, _) in tabs.items()}
    return render(request, "handoff/handoffs/list.html", {"page": page, "shown": shown, "tabs": labels})


@allow_signed_in
def overview(request: UserRequest, pk: int) -> HttpResponse:
    """The one account in full, or a book as a table."""
    handoff = find_handoff(pk)
    accounts = accounts_of(handoff)
    frame = _frame(request, handoff, list(accounts))
    if len(accounts) == 1:
        [(head, handed)] = accounts.items()
        return render(request, "handoff/handoffs/single.html", frame | _account(request, frame, head, handed))
    page = paginate(request, list(accounts.items()), _PAGE_SIZE)
    return render(request, "handoff/handoffs/book.html", frame | {"page": page, "rows": book_rows(handoff, dict(page))})


@allow_signed_in
def contests(request: UserRequest, pk: int) -> HttpResponse:
    handoff = find_handoff(pk)
    frame = _frame(request, handoff, list(accounts_of(handoff)))
    page = paginate(request, [*frame["contests"].undecided, *frame["contests"].carried], _PAGE_SIZE)
    return render(
        request, "handoff/handoffs/contests.html", frame | {"page": page, "rivals": _rivals(frame, page.rows)}
    )


@allow_signed_in
def account(request: UserRequest, pk: int, account_id: int) -> HttpResponse:
    handoff = find_handoff(pk)
    accounts = accounts_of(handoff)
    if account_id not in accounts:
        raise NotFound("That account is not in this handoff.")
    frame, order = _frame(request, handoff, [account_id]), [None, *accounts, None]
    place = order.index(account_id)
    around = {"place": place, "size": len(accounts), "previous": order[place - 1], "following": order[place + 1]}
    page = _account(request, frame, account_id, accounts[account_id])
    return render(request, "handoff/handoffs/account.html", frame | page | around)


def _frame(request: UserRequest, handoff: Handoff, account_ids: list[int]) -> dict[str, Any]:
    user = request.user
    acts = user.has_role(Role.AGENT)
    return {
        "handoff": handoff,
        "notes": notes_of(handoff),
        "size": len(account_ids),
        "seen_at": pin_known_time(),  # before the contests are read, so that nothing unseen counts as seen
        "contests": Contests(handoff, account_ids),
        "is_party": acts and handoff.involves(user),
        "answers": acts and handoff.is_waiting and user == handoff.receiver,
        "withdraws": acts and handoff.is_waiting and handoff.may_be_withdrawn_by(user),
        "settles": acts,
    }


def _rivals(frame: dict[str, Any], slots: list[tuple[int, int]]) -> list[tuple[object, bool]]:
    """Each contest, and whether it is carried over."""
    carried = frame["contests"].carried
    return [(it, (it.subject.id, it.predicate.id) in carried) for it in (contests_in(slots) if slots else [])]


def _account(request: UserRequest, frame: dict[str, Any], head: int, handed: int) -> dict[str, Any]:
    known_at = frame["handoff"].known_at
    if "told" in request.GET:
        subject = find_subject(handed, known_at=known_at)
        brief = read_brief(subject=subject, moment=Moment(known_at=known_at), room=A_SCREEN)
        return {"account_id": head, "brief": brief, "told": True}
    return {
        "account_id": head,
        "brief": read_brief(subject=find_subject(head), moment=NOW, room=A_SCREEN),
        "rivals": _rivals(frame, frame["contests"].slots),
        "changes": changed_since(known_at, {head: handed}) + people_changed_since(known_at, head=head, handed=handed),
    }
