import pytest
from django.db import IntegrityError, connection, transaction

from claims.models import Belief, Claim, Predicate, Reassertion, Source
from claims.public_ids import stored_id
from claims.retraction import retract_claim
from tests.facts import ACME, assert_beliefs_are_fresh, decide, describe, history_size, say, values

pytestmark = pytest.mark.django_db


def test_nightly_repeats_add_no_history():
    first = say(ACME, "plan", "Pro", observed_at="2025-01-01")
    before = history_size()
    for night in range(2, 30):
        reply = say(ACME, "plan", " PRO ", observed_at=f"2025-01-{night:02}", record=f"night-{night}")
        assert (reply["confirmed"], reply["ids"]) == (1, first["ids"])
    assert history_size() == before
    assert values(ACME, "plan") == ["Pro"]


@pytest.mark.parametrize(
    ("predicate", "first", "second"),
    [
        ("arr", "1,200.00", 1200),
        ("renewal_date", "2026-02-12", "12 Feb 2026"),
        ("phone", "(415) 555-0134", "+14155550134"),
    ],
)
def test_another_spelling_is_the_same_fact(predicate, first, second):
    say(ACME, predicate, first, "crm")
    say(ACME, predicate, second, "billing")
    assert values(ACME, predicate) == [first]


def test_a_change_touches_no_other_predicate_or_subject():
    describe(ACME, plan="Pro", seats=10)
    describe("account:other", plan="Pro")
    others = Belief.objects.exclude(subject__key=ACME, predicate__name="plan").order_by("id").values()
    before = list(others)
    say(ACME, "plan", "Team")
    assert list(others.all()) == before


def test_a_suppressed_value_stays_down_across_fifty_unseen_sources():
    say(ACME, "plan", "Team", observed_at="2025-01-01")
    decide("suppress", ACME, "plan", "Pro")
    for number in range(50):
        reply = say(ACME, "plan", "pro", f"source-{number}", confidence=1, valid_from=f"2025-02-{number % 28 + 1:02}")
        assert (reply["suppressed"], reply["added"]) == (1, 0)
        assert values(ACME, "plan") == ["Team"]
    say(ACME, "plan", "Pro", "source-7")
    counts = dict(Reassertion.objects.values_list("source__name", "times"))
    assert (len(counts), counts["source-7"], counts["source-8"]) == (50, 2, 1)


def test_an_end_survives_a_split_by_a_late_export():
    say(ACME, "plan", "Pro", observed_at="2025-01-01")
    say(ACME, "plan", "Pro", observed_at="2025-03-01")
    decide("end", ACME, "plan", "Pro", at="2025-01-15")
    say(ACME, "plan", "Basic", observed_at="2025-02-01")
    assert values(ACME, "plan", "2025-02-10") == ["Basic"]
    assert values(ACME, "plan", "2025-04-01") == []


def test_a_rescheduled_change_leaves_the_old_plan_in_april():
    say(ACME, "plan", "Pro", "billing", record="sub", observed_at="2025-01-01", valid_from="2025-01-01")
    say(ACME, "plan", "Team", "billing", record="sub", observed_at="2025-02-01", valid_from="2025-04-01")
    say(ACME, "plan", "Team", "billing", record="sub", observed_at="2025-03-01", valid_from="2025-07-01")
    assert values(ACME, "plan", "2025-04-15") == ["Pro"]
    assert values(ACME, "plan", "2025-07-15") == ["Team"]


def test_a_retracted_claim_takes_its_repeats_along():
    typo = say(ACME, "plan", "Porro", observed_at="2025-01-01", confidence=0.5)
    say(ACME, "plan", "Porro", observed_at="2025-02-01", confidence=0.9)
    retract_claim(claim_id=stored_id(typo["ids"][0]), by=None)
    assert values(ACME, "plan") == []


def test_values_of_a_many_valued_predicate_never_compete():
    say("person:ana", "email", "ana@acme.example", observed_at="2025-01-01")
    say("person:ana", "email", "ana@home.example", observed_at="2025-02-01")
    say("person:ana", "email", "ana@desk.example", "desk", observed_at="2025-02-01")
    assert len(values("person:ana", "email")) == 3
    say("person:ana", "email", None, observed_at="2025-03-01")
    assert values("person:ana", "email") == ["ana@desk.example"]
    assert len(values("person:ana", "email", "2025-02-15")) == 3
    assert_beliefs_are_fresh()


def test_confidence_comes_from_the_predicate_then_the_source():
    Source.objects.create(name="Billing", confidence=5000, confidence_by_predicate={"arr": 9500})
    describe(ACME, "crm", arr=100, plan="Pro")
    describe(ACME, "billing", arr=200, plan="Team")
    assert (values(ACME, "arr"), values(ACME, "plan")) == (["200"], ["Pro"])


def test_an_alias_becomes_its_allowed_value():
    Predicate.objects.filter(name="health").update(allowed={"Green": ["good", "G"], "Red": []})
    say(ACME, "health", "GOOD")
    assert values(ACME, "health") == ["Green"]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE claims_claim SET value = 'Free'",
        "DELETE FROM claims_claim",
        "TRUNCATE claims_claim",
        "TRUNCATE claims_claim_3",
        "UPDATE claims_belief SET value = 'Free' WHERE known_to > now() + interval '1 day'",
        "UPDATE claims_belief SET known_to = now() WHERE known_to < now() + interval '1 day'",
        "DELETE FROM claims_belief",
        "UPDATE claims_decision SET valid_from = now()",
        "DELETE FROM claims_decision",
        "DELETE FROM claims_subject",
    ],
)
def test_history_cannot_be_edited(statement):
    say(ACME, "plan", "Pro", observed_at="2025-01-01")
    decide("end", ACME, "plan", "Pro", at="2025-02-01")
    with pytest.raises(IntegrityError, match="only an erasure"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement)
    assert Claim.objects.get().value == "Pro"
