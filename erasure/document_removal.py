"""Asking for a document to be removed over HTTP. The request then goes as any other."""

from ninja import Router

from access.models import User
from access.policy import ApiRequest, bearer
from claims.api import Reasoned
from erasure.api import Progress
from erasure.models import Request
from erasure.requests import FILERS, file_removal
from knowledge.documents.reading import find_document
from knowledge.sources import DOCUMENT

router = Router(tags=["Documents"])


class DocumentRemoval(Reasoned):
    key: str


def file_document_removal(*, document: str | int, by: User, reason: str = "") -> Request:
    return file_removal(by=by, kind=DOCUMENT, thing_id=find_document(document).id, reason=reason)


@router.post("/documents/remove", auth=bearer(*FILERS), response=Progress)
def remove_document(request: ApiRequest, body: DocumentRemoval) -> Request:
    """Ask to remove every version for good. Approve and follow it under /erasures/{id}."""
    return file_document_removal(document=body.key, by=request.user, reason=body.reason or "")
