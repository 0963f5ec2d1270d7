"""Reading the store as its readers do, on both axes, but beneath the gate: a block must not pass for a deletion."""

import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import product

from django.db import transaction
from django.db.models import Max, Min, Q
from django.utils import timezone

from claims.intake import SentClaim, submit_claims
from claims.keys import reference_to
from claims.models import Belief, Subject
from claims.reading import FACT_COLUMNS, HOLDING, KNOWN, VALID, Fact, Moment, facts_at
from claims.resolution.types import ALWAYS, FOREVER
from erasure.hooks import Finding
from erasure.models import Request, Result
from erasure.verification.matching import Inspector, tally
from gate.database import fetch
from gate.personal_data import Target
from gate.screen import current_screen, fact_id

FAR_PAST, FAR_FUTURE = datetime(1900, 1, 1, tzinfo=UTC), datetime(2999, 1, 1, tzinfo=UTC)
MOST_OTHERS_PROBED = 200  # The sweep reads every row of the rest.

_READ = f"""
    SELECT {FACT_COLUMNS} FROM claims_belief belief
    WHERE belief.subject_id = ANY(%(subjects)s::bigint[]) AND {KNOWN} AND {VALID}
    UNION ALL SELECT {FACT_COLUMNS} FROM claims_belief belief
    WHERE starts_with(belief.fact, 'REF:') AND belief.fact = ANY(%(references)s::text[]) AND {KNOWN} AND {VALID}
"""


def plan_probes(request: Request, target: Target) -> None:
    """Choose the instants and the control while the history is still there to be seen."""
    others = sorted(target.touched_subjects | set(request.touched_subjects))
    request.touched_subjects = others[:MOST_OTHERS_PROBED]
    if not request.valid_instants:
        history = Belief.objects.filter(subject_id__in=target.subjects or request.touched_subjects)
        span = history.aggregate(
            first_valid=Min("valid_from", filter=Q(valid_from__gt=ALWAYS)),
            last_valid=Max("valid_from", filter=Q(valid_from__gt=ALWAYS)),
            first_known=Min("known_from"),
            last_known=Max("known_from"),
        )
        request.valid_instants = _instants(span["first_valid"], span["last_valid"])
        request.known_instants = _instants(span["first_known"], span["last_known"])
    request.control_id = request.control_id or _unrelated(target.touched_subjects)


def probe_store(request: Request, target: Target) -> Iterator[Finding]:
    now = timezone.now()  # after the purge, so that what it made of the slots is read too
    request.valid_instants[4] = request.known_instants[4] = now
    request.save(update_fields=["valid_instants", "known_instants"])
    subjects = [*target.subjects, *request.touched_subjects]
    params = {"subjects": subjects, "references": [reference_to(id) for id in target.subjects]}
    moments = [Moment(*pair) for pair in product(request.valid_instants, request.known_instants)]
    rows = (Fact._make(row) for moment in moments for row in fetch(_READ, params | moment._asdict(), prepare=False))
    inspector = Inspector(target)
    distinct = {(fact.subject_id, fact.predicate_id, fact.fact, fact.value, *fact.claims): fact for fact in rows}
    found = sum(_should_be_gone(fact, inspector) for fact in distinct.values())
    yield tally("probes", "Reads at six instants on each time axis", len(moments), found)


def check_control(request: Request, target: Target) -> Iterator[Finding]:
    """Finding nothing proves little if nothing at all can be read."""
    control = request.control_id
    if control is None or _has_since_gone(control, request):
        control = _unrelated(set(request.touched_subjects))
    if control is None:
        with transaction.atomic():
            readable = _readable(_stand_in())
            transaction.set_rollback(True)
    else:
        readable = _readable(control)
    detail = "" if control else "There is no other record, so one was written for this check and rolled back."
    result = Result.PASSED if readable else Result.FAILED
    yield Finding("control", "An unrelated record is still readable", result, readable, detail=detail)


def _instants(first: datetime | None, last: datetime | None) -> list[datetime]:
    now = timezone.now()
    first, last = first or now - timedelta(days=2), last or now - timedelta(days=1)
    middle = first + ((last if last > first else now) - first) / 2
    return [FAR_PAST, first - timedelta(seconds=1), middle, last, now, FAR_FUTURE]


def _should_be_gone(fact: Fact, inspector: Inspector) -> bool:
    target = inspector.target
    return (
        fact.subject_id in target.subjects
        or (fact.subject_id, fact.predicate_id, fact_id(fact.fact)) in target.facts
        or (bool(fact.value) and not target.claims.isdisjoint(fact.claims))
        or inspector.survives([fact.value, fact.fact], fact.subject_id)
    )


def _unrelated(excluded: set[int]) -> int | None:
    standing = Belief.objects.filter(known_to=FOREVER, valid_to=FOREVER, standing__in=HOLDING)
    others = standing.exclude(subject_id__in=excluded | current_screen().subjects).values_list("subject_id", flat=True)
    return next((id for id in dict.fromkeys(others[:200]) if _readable(id)), None)


def _has_since_gone(control: int, request: Request) -> bool:
    """Whether something other than this purge may have emptied it: a later write, or another request."""
    if Subject.objects.filter(id=control, stamped_at__gt=request.approved_at).exists():
        return True
    others = Request.objects.exclude(id=request.id).filter(approved_at__isnull=False)
    return others.filter(Q(verified_at=None) | Q(verified_at__gt=request.approved_at), closed_at=None).exists()


def _readable(subject_id: int) -> int:
    """How many facts can be read, both through the gate and in the way that the probes read."""
    moment = Moment(FAR_FUTURE)
    beneath = fetch(_READ, {"subjects": [subject_id], "references": []} | moment._asdict(), prepare=False)
    return min(len(beneath), len(facts_at([subject_id], moment)))


def _stand_in() -> int:
    key = f"account:{uuid.uuid4().hex}"
    submit_claims([SentClaim(subject=key, predicate="seats", value="1", source=key[-12:])], by=None)
    return Subject.objects.get(key=key).id
