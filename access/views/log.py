from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.audit import audit, chain_head
from access.chain import chain_state
from access.forms import LogFilterForm
from access.log import EXPORT_COLUMNS, entries, export_rows, lines_of
from access.policy import UserRequest, allow
from access.roles import Role
from access.tasks import check_audit_log
from ui.downloads import download
from ui.paging import paginate

READERS = (Role.AUDITOR, Role.PRIVACY, Role.ADMIN)


@allow(*READERS)
def log(request: UserRequest) -> HttpResponseBase:
    form = LogFilterForm(request.GET)
    if not form.is_valid():
        return render(request, "access/log.html", {"form": form}, status=400)
    found, head = entries(**form.cleaned_data), chain_head()
    if format := request.GET.get("format"):
        rows = export_rows(found, through=head.position)
        response = download(name="audit-log", format=format, columns=EXPORT_COLUMNS, rows=rows)
        audit("audit_log.exported", by=request.user, through=head.position, filtered=form.has_changed())
        return response
    page = paginate(request, found)
    context = {"form": form, "page": page, "lines": lines_of(page.rows), "chain": chain_state(), "head": head}
    return render(request, "access/log.html", context)


@allow(*READERS)
@require_POST
def check(request: UserRequest) -> HttpResponse:
    check_audit_log.delay(in_full=True)
    messages.info(request, "Every entry is being checked. Reload this page in a moment to see the outcome.")
    return redirect("access:audit")
