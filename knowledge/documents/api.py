"""The HTTP routes for documents. Their removal is an erasure's route."""

from datetime import datetime
from typing import Any, Literal

from ninja import Field, Router, Schema

from access.policy import ApiRequest, bearer
from access.roles import Role
from claims.api import Reasoned, Time
from claims.models import ACCOUNT
from claims.times import named_instant
from claims.values import parse_key
from knowledge.documents.publishing import add_version, end_document

router = Router(tags=["Documents"])


class VersionIn(Reasoned):
    key: str
    title: str
    text: str
    valid_from: Time
    format: Literal["markdown", "text", "html"] = "markdown"
    account: str | None = Field(None, description="The key of the one account that a new document is for")


class VersionOut(Schema):
    revision: int
    recorded_at: datetime


class DocumentEndIn(Reasoned):
    key: str
    at: Time


class DocumentEndOut(Schema):
    recorded_at: datetime


@router.post("/documents", auth=bearer(Role.AGENT), response=VersionOut)
def add_document_version(request: ApiRequest, body: VersionIn) -> Any:
    """Add a version, in force until the next one. It can be found at once, and by meaning a little later."""
    revision = add_version(
        **body.model_dump(include={"key", "title", "text", "format"}),
        valid_from=named_instant(body.valid_from, "valid_from"),
        account=None if body.account is None else parse_key(body.account, ACCOUNT),
        reason=body.reason or "",
        by=request.user,
    )
    return {"revision": revision.number, "recorded_at": revision.recorded_at}


@router.post("/documents/end", auth=bearer(Role.AGENT), response=DocumentEndOut)
def end_a_document(request: ApiRequest, body: DocumentEndIn) -> Any:
    """It is no longer in force, and is still there for earlier dates."""
    at = named_instant(body.at, "at")
    assert at is not None
    return end_document(document=body.key, at=at, reason=body.reason or "", by=request.user)
