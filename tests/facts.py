"""Short ways to put facts into the real store, and to look at what it holds."""

from datetime import UTC, datetime

from claims import decisions
from claims.instants import parse_instant
from claims.intake import SentClaim, submit_claims, target
from claims.models import Belief, Claim, Decision, Predicate, Subject
from claims.reading import Moment, read_subject
from claims.resolution.types import FOREVER
from claims.slots import load_slots
from claims.subjects import group_ids

ACME = "account:acme"


def when(time):
    return time if time is None or isinstance(time, datetime) else parse_instant(time, UTC)


def say(subject, predicate, value, source="crm", *, by=None, **details):
    """One claim, with the fields and the reply of POST /claims."""
    reply = submit_claims(
        [SentClaim(subject=subject, predicate=predicate, value=value, source=source, **details)], by=by
    )
    assert reply["rejected"] == []
    return reply


def describe(subject, source="crm", *, observed_at=None, **facts):
    """`describe("person:ana", name="Ana Silva", email=["a@x.example", "b@x.example"])` returns the subject."""
    claims = [
        SentClaim(subject=subject, predicate=predicate, value=value, source=source, observed_at=observed_at)
        for predicate, values in facts.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    assert submit_claims(claims, by=None)["rejected"] == []
    return Subject.objects.filter(key=subject).first()


def decide(action, subject, predicate, value, *, by=None, **details):
    """`decide("end", ACME, "plan", "Pro", at="2025-03-01")`"""
    function = {
        "end": decisions.end_fact,
        "suppress": decisions.suppress_fact,
        "unsuppress": decisions.lift_suppression,
        "correct": decisions.correct_period,
        "settle": decisions.settle_contest,
    }[action]
    times = {name: when(details[name]) for name in ("at", "since", "valid_from", "valid_to") if name in details}
    return function(**target(subject, predicate, value, may_be_nothing=True), by=by, **details | times)


def values(subject, predicate, at=None, known_at=None):
    facts = read_subject(subject, Moment(when(at), when(known_at)))
    return sorted(fact["value"] for fact in facts if fact["predicate"] == predicate)


def history_size():
    return Claim.objects.count(), Belief.objects.count(), Decision.objects.count()


def assert_beliefs_are_fresh():
    """Every open belief, and no other, is what resolving the stored claims and decisions gives now."""
    subjects = Subject.objects.in_bulk()
    said = {pair for model in (Claim, Decision, Belief) for pair in model.objects.values_list("subject", "predicate")}
    wanted = {(subjects[subject].merged_into_id or subject, predicate, None) for subject, predicate in said}
    slots = load_slots(wanted, Predicate.objects.in_bulk(), lambda head: group_ids(subjects[head]))
    for slot in slots.values():
        assert sorted(period for period, _ in slot.beliefs) == sorted(slot.periods())
    assert Belief.objects.filter(known_to=FOREVER).count() == sum(len(slot.beliefs) for slot in slots.values())
