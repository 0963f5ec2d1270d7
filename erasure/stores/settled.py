"""What the outside stores answered, kept with the ledger.

Restoring our database undoes nothing out there. So a replayed erasure repeats these findings, and neither asks an
officer again nor deletes what a person who came back has stored since.
"""

import json
from datetime import date, datetime
from typing import NamedTuple

from django.utils import timezone

from erasure.hooks import Finding, RetainedCopy
from erasure.models import Request, Result
from gate.shelf import current_shelf
from gate.signing import check_signature, public_key, signed

FOLDER = "stores"


class Settled(NamedTuple):
    findings: list[Finding]
    copies: list[RetainedCopy]


def keep(request: Request, settled: Settled) -> None:
    content = json.loads(json.dumps({"at": timezone.now(), **settled._asdict()}, default=str))
    document = signed({"type": "outside stores", "request": str(request.id), **content})
    current_shelf().destroy(_name(request))  # that of an earlier attempt
    current_shelf().create(_name(request), json.dumps(document).encode())


def before_replay(request: Request) -> Settled | None:
    if not request.replayed_at or (stored := current_shelf().read(_name(request))) is None:
        return None
    kept = check_signature(stored, public_key(), what=f"The ledger's file {_name(request)}")
    if (at := datetime.fromisoformat(kept["at"])) > request.replayed_at:
        return None
    return Settled(
        [_as_of(Finding(*finding), at) for finding in kept["findings"]],
        [RetainedCopy(what, ground, until and date.fromisoformat(until)) for what, ground, until in kept["copies"]],
    )


def _as_of(finding: Finding, at: datetime) -> Finding:
    if finding.result != Result.PASSED:
        return finding
    return finding._replace(detail=f"{finding.detail} Checked on {at.date()}, and not again after the restore.")


def _name(request: Request) -> str:
    return f"{FOLDER}/{request.id}"
