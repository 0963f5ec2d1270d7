"""The receipt: what was checked, what is retained and what is beyond reach. It holds no personal data."""

import uuid
from datetime import date, datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from access.audit import audit
from access.installation import installation
from access.models import User
from access.policy import require_role
from access.roles import Role
from erasure import hooks
from erasure.models import PERSON, VALUE, Check, Receipt, Request, Result, State, Step
from erasure.requests import locked_request, request_for
from gate.errors import NotFound
from gate.keys import destroy_request_key, keyed_hash, master
from gate.signing import signed
from gate.spelling import fold_email
from gate.tombstones import Kind

STATEMENT = (
    "The checks listed here were run after the deletion and found nothing, beyond what an officer chose to keep. "
    "This receipt speaks only of those places at that time. It is not a statement of legal compliance."
)
_LIMITS = {
    PERSON: "Text that means the person without a whole known name, address, number or key, such as a surname alone.",
    VALUE: "The same words in other fields, records or documents were not looked for.",
}
_LEFT_ALONE = (
    "Records and texts that share an identifier with the person and were left alone as someone else's. A second record "
    "of the person that had not been merged with theirs would be among them."
)
_DISKS = (
    "Blocks that the disk has freed but not overwritten, snapshots of the machine, copies of backups, and backups made "
    "with other tools."
)


def sign_receipt(request: Request) -> None:
    """The search terms become unreadable first, wherever a copy of them may be."""
    destroy_request_key(request.id)
    with transaction.atomic():
        request = locked_request(request.id)
        if request.step == Step.SIGN:
            Receipt.objects.create(request=request, document=signed(_contents(request)))
            request.state, request.step = State.VERIFIED, Step.NONE
            request.save()
            audit("erasure.verified", by=None, request=request.id)


def receipt_of(*, request_id: uuid.UUID, by: User) -> dict[str, Any]:
    require_role(by, Role.PRIVACY, Role.AUDITOR)
    if receipt := Receipt.objects.filter(request=request_for(request_id=request_id, by=by)).first():
        return receipt.document
    raise NotFound("There is no receipt until the erasure has been verified.")


def requests_for_address(address: str) -> QuerySet[Request]:
    """The approved requests about whoever had this e-mail address."""
    return Request.objects.filter(address_ids__contains=[keyed_hash(Kind.EMAIL, fold_email(address))])


def check_as_json(check: Check) -> dict[str, Any]:
    return {name: getattr(check, name) for name in ("step", "name", "label", "result", "examined", "found", "detail")}


def _contents(request: Request) -> dict[str, Any]:
    checks = list(request.checks.all())
    retained = [hooks.RetainedCopy(check.label, check.detail) for check in checks if check.result == Result.RETAINED]
    retained += [copy for copies in hooks.retained_copies for copy in copies(request)]
    limits = [request.kept.get("matches") and _LEFT_ALONE, _LIMITS.get(request.kind)]
    approver = request.approved_by
    return {
        "type": "receipt",
        "id": str(request.id),
        "reference": request.reference,
        "kind": request.kind,
        "organisation": installation().organisation,
        "ledger": str(master().ledger_id),
        "statement": STATEMENT,
        "dates": {
            name: _iso(getattr(request, name))
            for name in ("received_on", "due_on", "approved_at", "purged_at", "scrubbed_at", "verified_at")
        },
        "approved_by": approver.username if approver else "an officer who joined after the restored backup was made",
        "approved_by_filer_as_sole_officer": request.sole_officer,
        "legal_hold_released_at": _iso(request.released_at),
        "replayed_from_ledger_at": _iso(request.replayed_at),
        "removed": [{"place": label, "count": count} for label, count in sorted(request.removed.items())],
        "kept": request.kept,
        "checks": [check_as_json(check) for check in checks if check.result != Result.RETAINED],
        "probes": {
            "valid_at": list(map(_iso, request.valid_instants)),
            "known_at": list(map(_iso, request.known_instants)),
        },
        "retained_copies": [
            {"what": what, "ground": ground, "expires_on": _iso(expires_on)}
            for what, ground, expires_on in {copy.what: copy for copy in retained}.values()
        ],
        "unresolved_scope": [*request.unresolved, *filter(None, limits), _DISKS],
    }


def _iso(moment: date | datetime | None) -> str | None:
    return moment.isoformat() if moment else None
