from django.http import HttpResponse
from django.shortcuts import render

from access.policy import UserRequest, allow
from access.roles import Role
from erasure.desk import listing
from erasure.desk.forms import FindForm
from erasure.desk.summaries import summaries_of
from erasure.models import Request
from ui.forms import refusals_on
from ui.paging import paginate


@allow(Role.AGENT, *listing.READERS)
def queue(request: UserRequest) -> HttpResponse:
    tab = request.GET.get("list", "open")
    page = paginate(request, listing.requests_in(tab, by=request.user))
    return _tab(request, "erasure/queue.html", tab, page=page, summaries=summaries_of(page.rows))


@allow(*listing.READERS)
def find(request: UserRequest) -> HttpResponse:
    """Posted, to keep the address out of URLs and logs."""
    form, found = FindForm(request.POST or None), None
    if form.is_valid():
        with refusals_on(form):
            found = summaries_of(listing.find_requests(by=request.user, **form.cleaned_data))
    return _tab(request, "erasure/find.html", "find", form=form, summaries=found)


@allow(*listing.READERS)
def sources(request: UserRequest) -> HttpResponse:
    page = paginate(request, listing.refusals(by=request.user))
    rows = [(refusal, refusal.request and Request(id=refusal.request)) for refusal in page]
    return _tab(request, "erasure/sources.html", "sources", page=page, rows=rows)


def _tab(request: UserRequest, template: str, tab: str, **context: object) -> HttpResponse:
    return render(request, template, {"tab": tab, "counts": listing.counts_for(request.user), **context})
