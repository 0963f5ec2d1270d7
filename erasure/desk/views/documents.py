"""What leaves the desk as a file: receipts, their key, and access exports."""

import uuid

import rfc8785
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from access.policy import UserRequest, allow, allow_signed_in
from access.roles import Role
from erasure.desk.access_export import export_of, tables_of
from erasure.desk.listing import READERS
from erasure.desk.receipt_sheet import sheet_of
from erasure.desk.summaries import summary_of
from erasure.desk.views.filing import person_card
from erasure.models import Request
from erasure.receipts import receipt_of
from erasure.requests import request_for
from gate.signing import public_key_pem
from ui.downloads import attachment


@allow(*READERS)
def receipt(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    sheet = sheet_of(receipt_of(request_id=id, by=request.user))
    return render(request, "erasure/receipt.html", {"sheet": sheet, "id": id})


@allow(*READERS)
def receipt_as_pdf(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    from erasure.desk.receipt_pdf import receipt_pdf  # slow to import

    sheet = sheet_of(receipt_of(request_id=id, by=request.user))
    return HttpResponse(receipt_pdf(sheet), content_type="application/pdf", headers=attachment(sheet.reference, "pdf"))


@allow(*READERS)
def receipt_as_json(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    """In canonical form, so that no byte of it is spare."""
    document = receipt_of(request_id=id, by=request.user)
    headers = attachment(document["reference"], "json")
    return HttpResponse(rfc8785.dumps(document), content_type="application/json", headers=headers)


@allow_signed_in
def receipt_key(request: UserRequest) -> HttpResponse:
    return HttpResponse(public_key_pem(), content_type="application/x-pem-file", headers=attachment("claimbook", "pem"))


@allow(Role.PRIVACY)
def export_person(request: UserRequest, pk: int) -> HttpResponse:
    person = person_card(pk)
    return _export(request, Request(about_id=person.id), person.name)


@allow(Role.PRIVACY)
def export_request(request: UserRequest, id: uuid.UUID) -> HttpResponse:
    erasure = request_for(request_id=id, by=request.user)
    return _export(request, erasure, summary_of(erasure).about)


def _export(request: UserRequest, about: Request, name: str) -> HttpResponse:
    if request.method != "POST":
        return render(request, "erasure/export.html", {"name": name})
    export = export_of(request=about, by=request.user, with_shared="with_shared" in request.POST)
    file_name = f"access-export-{export['made_at']:%Y-%m-%d}"
    if request.POST.get("format") == "json":
        layout = {"indent": 1, "ensure_ascii": False}
        return JsonResponse(export, json_dumps_params=layout, headers=attachment(file_name, "json"))
    page = render_to_string("erasure/export_file.html", {"export": export, "sections": list(tables_of(export))})
    return HttpResponse(page, headers=attachment(file_name, "html"))
