"""The HTTP routes for predicates, claims, reads and decisions."""

from datetime import datetime
from typing import Annotated, Any, Literal

from ninja import Field, Router, Schema
from pydantic import ConfigDict

from access.policy import ApiRequest, bearer
from access.roles import Role
from claims import decisions, retraction
from claims.intake import MAX_CLAIMS, MAX_REASON_LENGTH, SentClaim, submit_claims, target
from claims.judging import Decided
from claims.predicates import all_predicates, create_predicate
from claims.public_ids import public_id, stored_id
from claims.reading import Moment, read_subject
from claims.times import named_instant
from claims.values import ValueType, parse_key

router = Router(tags=["Facts"])
_AGENT = bearer(Role.AGENT)

Time = Annotated[str, Field(max_length=80, description="ISO 8601; a bare date is midnight in the installation's zone")]
Raw = Annotated[Any, Field(description="Text, a number, true or false, or money as {amount, currency}")]


class Body(Schema):
    # A misspelt `valid_from` must not pass for an undated claim.
    model_config = ConfigDict(extra="forbid")


class Reasoned(Body):
    reason: Annotated[str, Field(max_length=MAX_REASON_LENGTH, pattern=r"^[^\x00]*$")] | None = None


class PredicateIn(Reasoned):
    name: str
    type: ValueType
    many: bool = False


class PredicateOut(Schema):
    name: str
    label: str
    type: ValueType
    many: bool


class ClaimsIn(Reasoned):
    claims: list[SentClaim] = Field(max_length=MAX_CLAIMS)


class Rejection(Schema):
    index: int
    error: str


class ClaimsOut(Schema):
    ids: list[str | None]
    added: int
    confirmed: int
    suppressed: int
    tombstoned: int
    rejected: list[Rejection]
    recorded_at: datetime


class ReadIn(Body):
    subject: str
    at: Time | None = None
    known_at: Time | None = None


class FactOut(Schema):
    predicate: str
    value: str
    status: Literal["asserted", "contested"]
    valid_from: datetime
    valid_to: datetime | None
    claims: list[str]


class ReadOut(Schema):
    facts: list[FactOut]


class RetractIn(Reasoned):
    seen_at: Time | None = Field(
        default=None, description="A known time. If the answer has changed since, the reply is 409"
    )


class FactIn(RetractIn):
    subject: str
    predicate: str
    value: Raw


class EndIn(FactIn):
    at: Time


class SuppressIn(FactIn):
    since: Time | None = None


class CorrectIn(FactIn):
    valid_from: Time
    valid_to: Time | None = None


class SettleIn(FactIn):
    at: Time | None = None


class DecisionOut(Schema):
    id: str
    recorded_at: datetime


@router.get("/predicates", auth=bearer(), response=list[PredicateOut])
def list_predicates(request: ApiRequest) -> Any:
    return list(all_predicates().values())


@router.post("/predicates", auth=bearer(Role.ADMIN), response=PredicateOut)
def add_predicate(request: ApiRequest, body: PredicateIn) -> Any:
    return create_predicate(name=body.name, type=body.type, many=body.many, by=request.user)


@router.post("/claims", auth=bearer(Role.AGENT, source_tokens=True), response=ClaimsOut)
def add_claims(request: ApiRequest, body: ClaimsIn) -> Any:
    """Store what sources say. A claim that is rejected does not hold the others back."""
    return submit_claims(body.claims, by=request.user, only_source=request.auth.source, reason=body.reason or "")


@router.post("/read", auth=bearer(), response=ReadOut)
def read(request: ApiRequest, body: ReadIn) -> Any:
    """One subject's facts: true at `at`, as known at `known_at`."""
    moment = Moment(named_instant(body.at, "at"), named_instant(body.known_at, "known_at"))
    return {"facts": read_subject(parse_key(body.subject), moment, by=request.user)}


@router.post("/facts/end", auth=_AGENT, response=DecisionOut)
def end(request: ApiRequest, body: EndIn) -> Any:
    """It stopped being true. It stays readable in the past."""
    return _reply(decisions.end_fact(at=named_instant(body.at, "at"), **_fact(request, body)))


@router.post("/facts/suppress", auth=_AGENT, response=DecisionOut)
def suppress(request: ApiRequest, body: SuppressIn) -> Any:
    """It is wrong, and stays down however often it is sent."""
    return _reply(decisions.suppress_fact(since=named_instant(body.since, "since"), **_fact(request, body)))


@router.post("/facts/unsuppress", auth=_AGENT, response=DecisionOut)
def unsuppress(request: ApiRequest, body: SuppressIn) -> Any:
    """Lift every suppression of the value, whatever its `since`."""
    return _reply(decisions.lift_suppression(**_fact(request, body)))


@router.post("/facts/correct", auth=_AGENT, response=DecisionOut)
def correct(request: ApiRequest, body: CorrectIn) -> Any:
    """The record is wrong for a period: it was this value, or with null, nothing."""
    start, end = named_instant(body.valid_from, "valid_from"), named_instant(body.valid_to, "valid_to")
    return _reply(decisions.correct_period(valid_from=start, valid_to=end, **_fact(request, body, may_be_nothing=True)))


@router.post("/facts/settle", auth=_AGENT, response=DecisionOut)
def settle(request: ApiRequest, body: SettleIn) -> Any:
    """Of the contested values, this one is right."""
    return _reply(decisions.settle_contest(at=named_instant(body.at, "at"), **_fact(request, body)))


@router.post("/claims/{id}/retract", auth=_AGENT, response=DecisionOut)
def retract_claim(request: ApiRequest, id: str, body: RetractIn | None = None) -> Any:
    """It was entered by mistake."""
    return _reply(retraction.retract_claim(claim_id=stored_id(id), **_context(request, body or RetractIn())))


@router.post("/decisions/{id}/retract", auth=_AGENT, response=DecisionOut)
def retract_decision(request: ApiRequest, id: str, body: RetractIn | None = None) -> Any:
    """It was decided by mistake."""
    return _reply(retraction.retract_decision(decision_id=stored_id(id), **_context(request, body or RetractIn())))


def _context(request: ApiRequest, body: RetractIn) -> dict[str, Any]:
    return {"by": request.user, "reason": body.reason or "", "seen_at": named_instant(body.seen_at, "seen_at")}


def _fact(request: ApiRequest, body: FactIn, *, may_be_nothing: bool = False) -> dict[str, Any]:
    return target(body.subject, body.predicate, body.value, may_be_nothing=may_be_nothing) | _context(request, body)


def _reply(decided: Decided) -> dict[str, Any]:
    return {"id": public_id(decided.id), "recorded_at": decided.recorded_at}
