import uuid
from datetime import date
from typing import Any

from django.http import HttpResponse
from ninja import Router, Schema

from access.policy import ApiRequest, bearer
from access.roles import Role
from erasure import approval, receipts, requests
from erasure.desk.review import review_of
from erasure.models import Request
from erasure.reach import Choices
from gate.signing import public_key_pem

router = Router(tags=["Erasure"])


class Filing(Schema):
    subject: str | None = None
    name: str = ""
    email: str = ""
    phone: str = ""
    received_on: date | None = None
    reason: str = ""


class Approval(Schema):
    identity_check: str = ""
    keep: dict[str, bool] = {}
    keep_texts: list[str] = []


class Ground(Schema):
    ground: str


class Progress(Schema):
    id: uuid.UUID
    reference: str
    kind: str
    state: str
    due_on: date
    on_hold: bool
    checks: list[dict[str, Any]]

    @staticmethod
    def resolve_on_hold(request: Request) -> bool:
        return request.held_at is not None

    @staticmethod
    def resolve_checks(request: Request) -> list[dict[str, Any]]:
        return [receipts.check_as_json(check) for check in request.checks.all()]


@router.post("/erasures", auth=bearer(Role.AGENT, Role.PRIVACY), response=Progress)
def file_erasure(request: ApiRequest, body: Filing) -> Request:
    """Record that a person asked to be forgotten. Nothing is hidden until an officer approves."""
    return requests.file_erasure(by=request.user, **body.model_dump())


@router.get("/erasures/{id}", auth=bearer(Role.AGENT, Role.PRIVACY, Role.AUDITOR), response=Progress)
def follow_erasure(request: ApiRequest, id: uuid.UUID) -> Request:
    """An agent can follow only the requests that they filed."""
    return requests.request_for(request_id=id, by=request.user)


@router.get("/erasures/{id}/reach", auth=bearer(Role.PRIVACY))
def erasure_reach(request: ApiRequest, id: uuid.UUID) -> dict[str, Any]:
    """What approving would reach, with the ids to use in `keep` and `keep_texts`."""
    review = review_of(request=requests.request_for(request_id=id, by=request.user), by=request.user, choices=Choices())
    fields = ("id", "kind", "doubt", "kept_by_default")
    return {
        "identifiers": [
            {field: getattr(one.known, field) for field in fields} | {"shown": one.text} for one in review.identifiers
        ],
        "places": review.counts,
        "passages": [{"id": one.id, "text": one.excerpt, "identifiers": one.identifiers} for one in review.passages],
        "passages_not_shown": review.passages_not_shown,
        "unresolved_scope": review.unresolved,
    }


@router.post("/erasures/{id}/approve", auth=bearer(Role.PRIVACY), response=Progress)
def approve_erasure(request: ApiRequest, id: uuid.UUID, body: Approval | None = None) -> Request:
    """Blocks at once and cannot be undone. An identifier that someone else shares is kept unless `keep` says false."""
    body = body or Approval()
    choices = Choices(body.keep, body.keep_texts)
    return approval.approve(request_id=id, by=request.user, identity_check=body.identity_check, choices=choices)


@router.post("/erasures/{id}/reject", auth=bearer(Role.PRIVACY), response=Progress)
def reject_erasure(request: ApiRequest, id: uuid.UUID, body: Ground) -> Request:
    return requests.reject(request_id=id, by=request.user, ground=body.ground)


@router.post("/erasures/{id}/withdraw", auth=bearer(Role.AGENT, Role.PRIVACY), response=Progress)
def withdraw_erasure(request: ApiRequest, id: uuid.UUID, body: Ground) -> Request:
    return requests.withdraw(request_id=id, by=request.user, ground=body.ground)


@router.post("/erasures/{id}/hold", auth=bearer(Role.PRIVACY), response=Progress)
def hold_erasure(request: ApiRequest, id: uuid.UUID, body: Ground) -> Request:
    return approval.hold(request_id=id, by=request.user, ground=body.ground)


@router.post("/erasures/{id}/release", auth=bearer(Role.PRIVACY), response=Progress)
def release_erasure(request: ApiRequest, id: uuid.UUID) -> Request:
    return approval.release(request_id=id, by=request.user)


@router.get("/erasures/{id}/receipt", auth=bearer(Role.PRIVACY, Role.AUDITOR))
def erasure_receipt(request: ApiRequest, id: uuid.UUID) -> dict[str, Any]:
    """The signed receipt. There is none until the erasure is verified."""
    return receipts.receipt_of(request_id=id, by=request.user)


@router.get("/receipt-key", auth=bearer())
def receipt_key(request: ApiRequest) -> HttpResponse:
    """The public key that checks this installation's receipts."""
    return HttpResponse(public_key_pem(), content_type="application/x-pem-file")
