from datetime import timedelta

from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.urls import reverse
from django.utils import timezone

from access.policy import UserRequest, allow_signed_in
from claims.models import Subject
from claims.reading import NOW, Moment
from handoff.moment import instant_in, moment_of, moment_query, pinned, true_at
from handoff.record.opening import opens_record
from handoff.record.target import field_numbered
from handoff.record.views import render_record
from handoff.timeline import comparison, exports
from handoff.timeline.reading import View, read_timeline
from ui.downloads import attachment, download
from ui.paging import window_of

_ENTRIES_A_PAGE = 30
_COMPARED_BY_DEFAULT = timedelta(days=90)


@allow_signed_in
@opens_record
def timeline(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    field = field_numbered(request.GET["field"]).id if request.GET.get("field") else None
    view = View(
        instant_in(request, "start", "The picture's start"), instant_in(request, "end", "The picture's end"), field
    )
    page = read_timeline(subject=subject, moment=moment, view=view, window=window_of(request, _ENTRIES_A_PAGE))
    return render_record(request, "handoff/timeline/timeline.html", subject, moment, view=view, **vars(page))


@allow_signed_in
@opens_record
def compare(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    then = moment_of(request, "then_")
    if then == NOW and "then_at" not in request.GET:
        earlier = timezone.localtime(true_at(moment) - _COMPARED_BY_DEFAULT)
        then = Moment(earlier.replace(hour=0, minute=0, second=0, microsecond=0), moment.known_at)
    rows = comparison.compare(subject=subject, then=then, now=moment)
    context = {"then": then, "rows": rows, "differing": sum(row.differs for row in rows)}
    return render_record(request, "handoff/timeline/compare.html", subject, moment, **context)


@allow_signed_in
@opens_record
def cite(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    cited = pinned(moment)
    link = request.build_absolute_uri(reverse("handoff:subject", args=[subject.id]) + moment_query(cited))
    return render_record(request, "handoff/timeline/cite.html", subject, moment, pinned=cited, link=link)


@allow_signed_in
@opens_record
def export(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponseBase:
    rows = exports.export_view(subject=subject, moment=moment, by=request.user)
    format = request.GET.get("format", "csv")
    return download(name=f"{subject.kind}-{subject.id}", format=format, columns=exports.COLUMNS, rows=rows)


@allow_signed_in
@opens_record
def evidence(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    pack = exports.evidence_pack(subject=subject, moment=moment, by=request.user)
    headers = attachment(f"evidence-{subject.kind}-{subject.id}", "json")
    return JsonResponse(pack, headers=headers, json_dumps_params={"ensure_ascii": False})
