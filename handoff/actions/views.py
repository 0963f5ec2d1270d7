from collections import Counter

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow
from access.roles import Role
from gate.errors import Refused
from handoff.actions.listing import OPEN, actions_of_colleague
from handoff.actions.marking import mark_action
from handoff.book import LARGEST_BOOK, book_of, owner_asked_for, owners
from handoff.record.labels import shown_names
from handoff.returning import go_back
from ui.paging import paginate

_TABS = {OPEN: "To do", "snoozed": "Snoozed", "done": "Done", "dismissed": "Dismissed"}
_PAGE_SIZE = 25


@allow(Role.AGENT)
def actions(request: UserRequest) -> HttpResponse:
    shown, owner = request.GET.get("show", OPEN), owner_asked_for(request)
    if shown not in _TABS:
        raise Refused(f"This list shows one of: {', '.join(_TABS)}.")
    book = book_of(owner)
    found = actions_of_colleague(owner, book[:LARGEST_BOOK])
    counts = Counter(action.state for action in found)
    page = paginate(request, [action for action in found if action.state == shown], _PAGE_SIZE)
    names = shown_names({action.account_id for action in page})
    context = {
        "page": page,
        "rows": [(action, names[action.account_id]) for action in page if action.account_id in names],
        "tabs": [(state, label, counts[state]) for state, label in _TABS.items()],
        "shown": shown,
        "owner": owner,
        "owners": owners(),
        "has_accounts": bool(book or found),
        "cut_at": LARGEST_BOOK if len(book) > LARGEST_BOOK else None,
    }
    return render(request, "handoff/actions/list.html", context)


@allow(Role.AGENT)
@require_POST
def mark(request: UserRequest, pk: int) -> HttpResponse:
    sent = request.POST
    mark_action(account_id=pk, basis=sent.get("basis", ""), choice=sent.get("choice", ""), by=request.user)
    return go_back(request, reverse("handoff:actions"))
