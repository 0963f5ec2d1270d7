from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from access.policy import UserRequest, allow_signed_in
from claims.built_in import BuiltIn
from claims.models import ACCOUNT, PERSON
from claims.reading import NOW
from handoff.moment import in_address, moment_of, moment_query, pinned
from handoff.portfolio.charts import arr_by_health, renewals_by_month
from handoff.portfolio.exports import export_list
from handoff.portfolio.filters import filters_of
from handoff.portfolio.listing import BY_CONTESTS, SORTED_FIELDS, list_ids
from handoff.portfolio.rows import rows_of
from handoff.portfolio.scope import Scope
from handoff.portfolio.search import search
from handoff.portfolio.totals import totals_of
from ui.paging import sort_of, window_of

_SORTS = {ACCOUNT: [*SORTED_FIELDS, BY_CONTESTS], PERSON: ["name", BY_CONTESTS]}
_TEMPLATES = {ACCOUNT: "handoff/portfolio/accounts.html", PERSON: "handoff/portfolio/people.html"}


@allow_signed_in
def subjects(request: UserRequest, kind: str) -> HttpResponseBase:
    moment, sort, window = moment_of(request), sort_of(request, _SORTS[kind], "name"), window_of(request)
    scope = Scope(moment)
    filters = filters_of(request.GET, kind=kind, scope=scope, user=request.user)
    if format := request.GET.get("format"):
        return export_list(
            kind=kind, criteria=filters.criteria, sort=sort, moment=moment, format=format, by=request.user
        )
    subject_ids = list_ids(scope=scope, criteria=filters.criteria, sort=sort, window=window)
    page = window.page(rows_of(subject_ids, moment))
    kept = {name: request.GET[name] for name in ("mine", "sort", "currency") if name in request.GET}
    context = {
        "page": page,
        "sort": sort,
        "filters": filters,
        "moment": moment,
        "today": scope.day,
        "as_of": moment_query(moment),
        "kept": kept | {name: in_address(time) for name, time in moment._asdict().items() if time},
        "pinned_at": None if moment.known_at else pinned(moment).known_at,
        "unfiltered": request.path + moment_query(moment, **kept),
    }
    return render(request, _TEMPLATES[kind], context)


@allow_signed_in
def totals(request: UserRequest) -> HttpResponse:
    scope = Scope(moment_of(request))
    filters = filters_of(request.GET, kind=ACCOUNT, scope=scope, user=request.user)
    found = totals_of(scope=scope, criteria=filters.criteria)
    context: dict[str, object] = {"totals": found, "moment": scope.moment}
    if found.currencies:
        sums = found.currencies.get(request.GET.get("currency", "")) or next(iter(found.currencies.values()))
        context |= {
            "sums": sums,
            "others": [other for other in found.currencies.values() if other is not sums],
            "currency": sums.total.currency,
            "renewals": renewals_by_month(sums, scope.day),
            "healths": arr_by_health(sums, filters.choices[BuiltIn.HEALTH]),
        }
    return render(request, f"handoff/portfolio/{'totals' if request.htmx else 'totals_page'}.html", context)


@allow_signed_in
def search_page(request: UserRequest) -> HttpResponse:
    text, kind = request.GET.get("q", ""), request.GET.get("kind") or None
    found = search(text=text, kind=kind)
    rows = {row.id: row for row in rows_of([hit.id for hit in found.hits], NOW)}
    results = [(hit, rows[hit.id]) for hit in found.hits if hit.id in rows]
    context = {"text": text.strip(), "kind": kind, "results": results, "is_thorough": found.is_thorough}
    return render(request, f"handoff/portfolio/{'results' if request.htmx else 'search'}.html", context)
