from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow, allow_signed_in
from access.roles import Role
from claims.known_time import pin_known_time
from claims.models import Predicate, Source
from claims.public_ids import public_id, stored_id
from claims.reading import NOW
from claims.retraction import retract_decision
from handoff.contests.background import settle_later
from handoff.contests.forms import BulkForm, FilterForm, SettleForm, UndoForm, cleaned
from handoff.contests.inbox import contests_in
from handoff.contests.settling import MOST_AT_ONCE, settle_for_source, settle_one, summary
from handoff.contests.stakes import Selection, by_stake, counts_by_field
from handoff.contests.trust import can_outrank, changes_to_trust, trust_source
from handoff.portfolio.scope import Scope
from ui.paging import window_of

_PAGE_SIZE = 25


@allow_signed_in
def inbox(request: UserRequest) -> HttpResponse:
    asked, window = cleaned(FilterForm, request.GET), window_of(request, _PAGE_SIZE)
    seen_at, scope = pin_known_time(), Scope(NOW)
    selection = _selection(request, asked)._replace(source_id=None)
    counts = counts_by_field(scope, selection._replace(predicate_id=None))
    page = window.page(contests_in(by_stake(scope, selection, window)))
    context = {"page": page, "seen_at": seen_at, "total": sum(counts.values()), "fields": _fields(counts, asked)}
    return render(request, "handoff/contests/inbox.html", asked | context)


@allow(Role.AGENT)
@require_POST
def settle(request: UserRequest) -> HttpResponse:
    sent = cleaned(SettleForm, request.POST)
    contest, side, decided = settle_one(
        slot=sent["contest"][0], claim_id=stored_id(sent["claim"]), seen_at=sent["seen_at"], by=request.user
    )
    if not request.htmx:
        return _back_to_inbox(request, "The contest is settled.")
    source = next((voice.entry for voice in side.voices if voice.entry.source_id), None)
    context = {"contest": contest, "side": side, "source": source, "decision": public_id(decided.id)}
    return render(request, "handoff/contests/settled.html", context)


@allow(Role.AGENT)
@require_POST
def undo(request: UserRequest) -> HttpResponse:
    sent = cleaned(UndoForm, request.POST)
    decided = retract_decision(decision_id=stored_id(sent["decision"]), by=request.user)
    for contest in contests_in(sent["contest"]):
        return render(request, "handoff/contests/contest.html", {"contest": contest, "seen_at": decided.recorded_at})
    return HttpResponse()


@allow(Role.AGENT)
def bulk(request: UserRequest) -> HttpResponse:
    """What settling in favour of a source would do."""
    asked = cleaned(FilterForm, request.GET)
    source, field = asked["source"], asked["field"]
    seen_at, scope = pin_known_time(), Scope(NOW)
    slots = by_stake(scope, _selection(request, asked)) if source else []
    sides = [(contest, contest.side_of(source.id)) for contest in contests_in(slots[:MOST_AT_ONCE])]
    context = {
        "sources": Source.objects.all(),
        "fields": _fields(counts_by_field(scope, Selection()), asked),
        "seen_at": seen_at,
        "sides": [(contest, side) for contest, side in sides if side],
        "total": len(slots),
        "rest": len(slots[MOST_AT_ONCE:]),
        "trust_changes": changes_to_trust(source, field) if source and field and can_outrank(field) else None,
    }
    return render(request, "handoff/contests/bulk.html", asked | context)


@allow(Role.AGENT)
@require_POST
def settle_in_bulk(request: UserRequest) -> HttpResponse:
    sent, by = cleaned(BulkForm, request.POST), request.user
    source, field, seen_at = sent["source"], sent["field"], sent["seen_at"]
    said = [summary(settle_for_source(slots=sent["contest"], source=source, seen_at=seen_at, by=by))]
    if sent["trust"] and field:
        trust_source(source=source, predicate=field, by=by)
        said.append(f"That source is now trusted for {field}.")
    if sent["rest"]:
        settle_later(selection=_selection(request, sent), besides=sent["shown"], seen_at=seen_at, by=by)
        said.append("The rest are being settled in the background, and a notice will tell you when that is done.")
    return _back_to_inbox(request, " ".join(said))


def _selection(request: UserRequest, asked: dict[str, Any]) -> Selection:
    field, source = asked["field"], asked["source"]
    return Selection(request.user if asked["mine"] else None, field and field.id, source and source.id)


def _fields(counts: dict[int, int], asked: dict[str, Any]) -> list[tuple[Predicate, int]]:
    """Those with contests, and the chosen one even if it has none left."""
    fields = Predicate.objects.filter(id__in=[*counts, asked["field"].id if asked["field"] else 0])
    return [(field, counts.get(field.id, 0)) for field in fields]


def _back_to_inbox(request: UserRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect(reverse("handoff:contests", query=request.GET))
