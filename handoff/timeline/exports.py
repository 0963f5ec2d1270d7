"""An as-of view to take away: as a table, or as a signed pack with the claims and decisions behind it."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from access.audit import audit, chain_head
from access.installation import installation
from access.models import User
from claims.evidence.entries import Entry, newest_entries
from claims.evidence.voices import Evidence
from claims.models import Predicate, Subject
from claims.public_ids import public_ids
from claims.reading import Fact, Moment, facts_at
from claims.resolution import CERTAIN, FOREVER, Standing
from claims.subjects import group_ids
from gate.errors import Refused
from gate.screen import current_screen
from gate.signing import signed
from handoff.moment import pinned
from handoff.record.labels import Labels

COLUMNS = ("record", "field", "value", "status", "from", "dated", "until", "sources", "true_on", "as_known_on")
MOST_PACKED = 200_000


def export_view(*, subject: Subject, moment: Moment, by: User) -> Iterator[tuple[object, ...]]:
    """A row for each value that holds, so a contest has a row for each side."""
    at, known_at = moment = pinned(moment)
    assert at is not None
    facts = facts_at([subject.id], moment)
    evidence = Evidence(group_ids(subject, known_at), known_at, facts, {})
    labels = Labels(Predicate.objects.in_bulk(), moment, facts, [subject.id])
    audit("record.exported", by=by, subject_id=subject.id, **moment._asdict())
    yield from (
        (
            labels.names[subject.id],
            labels.predicates[fact.predicate_id].label,
            labels.text(fact),
            Standing(fact.standing).name.lower(),
            fact.valid_from,
            fact.dated,
            fact.valid_to if fact.valid_to < FOREVER else None,
            "; ".join(voice.entry.speaker for voice in evidence.behind(fact, at)),
            *moment,
        )
        for fact in facts
    )


def evidence_pack(*, subject: Subject, moment: Moment, by: User) -> dict[str, Any]:
    """The audit head is read after this download is logged, so the chain up to it records the pack itself."""
    moment = pinned(moment)
    entries = newest_entries(group_ids(subject, moment.known_at), moment.known_at, most=MOST_PACKED + 1, repeats=True)
    if len(entries) > MOST_PACKED:
        raise Refused(f"An evidence pack holds up to {MOST_PACKED:,} claims and decisions. Export the view instead.")
    facts = facts_at([subject.id], moment, standings=list(Standing))
    labels = Labels(Predicate.objects.in_bulk(), moment, facts, [subject.id])
    audit("evidence.downloaded", by=by, subject_id=subject.id, **moment._asdict())
    head = chain_head()
    return signed(
        {
            "type": "evidence pack",
            "organisation": installation().organisation,
            "subject": {"key": current_screen().redact(subject.key, subject.id), "name": labels.names[subject.id]},
            "true_at": _time(moment.at),
            "known_at": _time(moment.known_at),
            "requested_by": by.username,
            "facts": [_fact(fact, labels) for fact in facts],
            "claims": _entries([entry for entry in reversed(entries) if entry.is_claim], labels),
            "decisions": _entries([entry for entry in reversed(entries) if not entry.is_claim], labels),
            "audit_head": {"segment": head.segment, "position": head.position, "digest": head.digest.hex()},
        }
    )


def _fact(fact: Fact, labels: Labels) -> dict[str, Any]:
    return {
        "predicate": labels.predicates[fact.predicate_id].name,
        "value": fact.value,
        "shown_as": labels.text(fact),
        "status": Standing(fact.standing).name.lower(),
        "valid_from": _time(fact.valid_from),
        "dated": fact.dated,
        "valid_to": _time(fact.valid_to),
        "rests_on": public_ids(fact.claims),
    }


def _entries(entries: list[Entry], labels: Labels) -> list[dict[str, Any]]:
    """Fields without a value are left out: signing takes its time for each one."""
    ids = public_ids([entry.id for entry in entries])
    return [
        {"id": public} | {name: value for name, value in _entry(entry, labels).items() if value not in (None, "")}
        for public, entry in zip(ids, entries, strict=True)
    ]


def _entry(entry: Entry, labels: Labels) -> dict[str, Any]:
    times = ("valid_from", "valid_to", "recorded_at", "taken_back_at")
    common = {
        "predicate": labels.predicates[entry.predicate_id].name,
        "value": entry.value,
        "by": entry.user,
        "reason": entry.reason,
        **{name: _time(getattr(entry, name)) for name in times},
    }
    if entry.confidence is None:
        return common | {"action": entry.action, "takes_back": public_ids(entry.targets)}
    said = {"source": entry.source, "record": entry.record, "confidence": entry.confidence / CERTAIN}
    return common | said | {"observed_at": _time(entry.observed_at)}


def _time(instant: datetime | None) -> str | None:
    return instant.astimezone(UTC).isoformat() if instant and instant < FOREVER else None
