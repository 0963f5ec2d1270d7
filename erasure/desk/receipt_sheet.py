"""A signed receipt laid out for reading. The page and the PDF both show this, and it comes from the receipt alone."""

import json
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from django.utils import timezone

from erasure.desk.stages import badge_of
from erasure.models import PERSON, VALUE
from gate.signing import check_signature, public_key
from ui.dates import day, moment

_TIMES = {
    "approved_at": "Blocked",
    "purged_at": "Purged",
    "scrubbed_at": "Scrubbed",
    "verified_at": "Verified",
    "legal_hold_released_at": "Hold released",
    "replayed_from_ledger_at": "Redone after a restore",
}


class CheckRow(NamedTuple):
    label: str
    detail: str
    examined: int
    found: int
    badge: tuple[str, str]


@dataclass(frozen=True)
class Sheet:
    title: str
    reference: str
    organisation: str
    statement: str
    facts: list[tuple[str, str]]
    checks: list[CheckRow]
    sections: list[tuple[str, list[str]]]
    signature: str
    public_key: str


def sheet_of(document: dict[str, Any]) -> Sheet:
    """Refuses a receipt whose signature does not hold. Times are in UTC, since the sheet travels."""
    receipt = check_signature(json.dumps(document).encode(), public_key(), what="The stored receipt")
    with timezone.override(UTC):
        return Sheet(
            title="Erasure receipt" if receipt["kind"] == PERSON else "Removal receipt",
            reference=receipt["reference"],
            organisation=receipt["organisation"],
            statement=receipt["statement"],
            facts=_facts(receipt),
            checks=[
                CheckRow(check["label"], check["detail"], check["examined"], check["found"], badge_of(check["result"]))
                for check in receipt["checks"]
            ],
            sections=_sections(receipt),
            signature=document["signature"],
            public_key=receipt["public_key"],
        )


def _facts(receipt: dict[str, Any]) -> list[tuple[str, str]]:
    times = receipt | receipt["dates"]
    sole = ", who also filed it, as the only privacy officer" * receipt["approved_by_filer_as_sole_officer"]
    return [
        ("About", {PERSON: "One person", VALUE: "One value"}.get(receipt["kind"], f"One {receipt['kind']}")),
        ("Received", _day(times["received_on"])),
        ("Due", _day(times["due_on"])),
        ("Approved by", receipt["approved_by"] + sole),
        *((label, f"{_moment(times[name])} UTC") for name, label in _TIMES.items() if times[name]),
    ]


def _sections(receipt: dict[str, Any]) -> list[tuple[str, list[str]]]:
    removed = [f"{place['place']}: {place['count']:,}" for place in receipt["removed"]]
    retained = [
        f"{copy['what']}: {copy['ground']}" + (f" Until {_day(copy['expires_on'])}." if copy["expires_on"] else "")
        for copy in receipt["retained_copies"]
    ]
    if kept := receipt["kept"].get("identifiers", 0):
        retained.append(f"Identifiers that may be someone else's, left alone by the officer's decision: {kept:,}.")
    if matches := receipt["kept"].get("matches", 0):
        retained.append(f"Matches left in place by the officer's decision: {matches:,}.")
    probes = [
        f"{label}: {'; '.join(map(_moment, receipt['probes'][axis]))}."
        for label, axis in (("True on", "valid_at"), ("As known on", "known_at"))
    ]
    return [
        ("Deleted or redacted", removed or ["Nothing was held."]),
        ("Retained copies", retained or ["None."]),
        ("Not covered", receipt["unresolved_scope"]),
        ("Instants read (UTC)", probes),
    ]


def _day(text: str) -> str:
    return day(date.fromisoformat(text))


def _moment(text: str) -> str:
    return moment(datetime.fromisoformat(text))
