"""Reads claims and facts as programs send them: names, spellings and times into what the store takes."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict

from access.models import User
from claims.predicates import all_predicates, value_reader
from claims.public_ids import public_ids
from claims.recording import record_claims
from claims.sources import source_named, whole_confidence
from claims.statements import COUNTED, Statement, Verdict
from claims.times import named_instant
from claims.values import RawValue, checked_text, parse_key
from gate.errors import Forbidden, Refused

MAX_CLAIMS = 10_000
MAX_SOURCES = 200
MAX_REASON_LENGTH = 2_000
MAX_RECORD_LENGTH = 255


class SentClaim(BaseModel):
    model_config = ConfigDict(extra="forbid")

    subject: str
    predicate: str
    value: Any
    source: str
    record: str | int | None = None
    confidence: float | None = None
    observed_at: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None


def target(subject: str, predicate_name: str, raw: RawValue | None, *, may_be_nothing: bool) -> dict[str, Any]:
    """The subject, predicate and value that a decision is about."""
    predicate = all_predicates()[predicate_name]
    if raw is None and not may_be_nothing:
        raise Refused("A value is needed.")
    value = None if raw is None else value_reader(predicate)(raw)
    return {"subject": parse_key(subject), "predicate": predicate, "value": value}


def submit_claims(
    sent: Sequence[SentClaim], *, by: User | None, only_source: str | None = None, reason: str = ""
) -> dict[str, Any]:
    """Store those that can be, and say what became of each."""
    if only_source is not None and any(claim.source.strip().lower() != only_source.strip().lower() for claim in sent):
        raise Forbidden(f"This token can only write the claims of the source {only_source!r}.")
    if len({claim.source for claim in sent}) > MAX_SOURCES:
        raise Refused(f"One request names at most {MAX_SOURCES} sources. A source is a system: give ids as `record`.")
    predicates = all_predicates()
    reader_for, source_for, instant_of = cache(value_reader), cache(source_named), cache(named_instant)
    statements, errors = {}, {}
    for index, claim in enumerate(sent):
        try:
            predicate = predicates[claim.predicate]
            statements[index] = Statement(
                subject=parse_key(claim.subject),
                predicate=predicate,
                value=None if claim.value is None else reader_for(predicate)(claim.value),
                record=_record(claim.record),
                confidence=None if claim.confidence is None else whole_confidence(claim.confidence),
                observed_at=instant_of(claim.observed_at, "observed_at"),
                valid_from=instant_of(claim.valid_from, "valid_from"),
                valid_to=instant_of(claim.valid_to, "valid_to"),
                source=source_for(claim.source),
            )
        except Refused as error:
            errors[index] = str(error)
    outcome = record_claims(list(statements.values()), by=by, reason=reason)
    indexes = list(statements)
    errors |= {indexes[position]: error for position, error in outcome.errors.items()}
    stored = {index: claim_id for index, claim_id in zip(indexes, outcome.ids, strict=True) if claim_id}
    ids = dict(zip(stored, public_ids(list(stored.values())), strict=True))
    counts = outcome.counts()
    counts[Verdict.CONFIRMED] += counts[Verdict.IDLE]  # a null with nothing to end is no news either
    return {
        "ids": [ids.get(index) for index in range(len(sent))],
        **{verdict.value: counts[verdict] for verdict in COUNTED},
        "rejected": [{"index": index, "error": error} for index, error in sorted(errors.items())],
        "recorded_at": outcome.recorded_at,
    }


def _record(record: str | int | None) -> str:
    text = "" if record is None else str(record).strip()
    if len(text) > MAX_RECORD_LENGTH:
        raise Refused(f"A record id has at most {MAX_RECORD_LENGTH} characters.")
    return text and checked_text(text)
