from django.http import HttpResponse
from django.shortcuts import render

from access.policy import UserRequest, allow_signed_in
from claims.models import Subject
from claims.reading import Moment
from handoff.dossier.issuing import issue_dossier
from handoff.dossier.markdown import as_markdown
from handoff.record.opening import opens_record
from ui.dates import local_date
from ui.downloads import attachment


@allow_signed_in
@opens_record
def page(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    dossier = issue_dossier(subject=subject, moment=moment, as_file=False, by=request.user)
    return render(request, "handoff/dossier/page.html", {"subject": subject, "moment": moment, **dossier._asdict()})


@allow_signed_in
@opens_record
def markdown(request: UserRequest, subject: Subject, moment: Moment) -> HttpResponse:
    dossier = issue_dossier(subject=subject, moment=moment, as_file=True, by=request.user)
    headers = attachment(f"dossier {subject.id} {local_date(dossier.at)}", "md")
    return HttpResponse(as_markdown(dossier), content_type="text/markdown; charset=utf-8", headers=headers)
