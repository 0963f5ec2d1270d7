"""A null for a many-valued predicate."""

from itertools import permutations

import pytest

from claims.intake import SentClaim, submit_claims
from claims.models import Claim
from claims.public_ids import stored_id
from claims.retraction import retract_claim
from tests.facts import ACME, assert_beliefs_are_fresh, describe, say, values

pytestmark = pytest.mark.django_db


def test_it_ends_older_values_in_whatever_order_they_arrive():
    reports = {"2025-01-01": ["Grow", "Save"], "2025-02-01": ["Save", None], "2025-03-01": ["Hire"]}
    for number, order in enumerate(permutations(reports)):
        subject = f"account:{number}"
        for day in order:
            describe(subject, observed_at=day, goal=reports[day])
        assert [values(subject, "goal", day) for day in reports] == [["Grow", "Save"], ["Save"], ["Hire", "Save"]]
    assert_beliefs_are_fresh()


def test_a_late_repeat_of_a_value_that_came_with_every_null_changes_nothing():
    for day in ("2025-01-01", "2025-03-01", "2025-04-01"):
        describe(ACME, observed_at=day, goal=["Grow", None])
    say(ACME, "goal", "Grow", observed_at="2025-02-01")
    assert [values(ACME, "goal", day) for day in ("2025-03-15", "2025-04-15")] == [["Grow"], ["Grow"]]
    assert Claim.objects.count() == 2


def test_retracting_it_brings_back_every_value():
    describe(ACME, goal=["Grow", "Save"])
    [null] = say(ACME, "goal", None)["ids"]
    assert values(ACME, "goal") == []
    retract_claim(claim_id=stored_id(null), by=None)
    say(ACME, "goal", "Hire", observed_at="2025-01-01")
    assert values(ACME, "goal") == ["Grow", "Hire", "Save"]


def test_a_history_of_lists_in_one_request_stores_two_claims_a_value():
    claims = [
        SentClaim(subject=ACME, predicate="goal", value=value, source="crm", observed_at=f"{year}-01-01")
        for year in range(1900, 2000)
        for value in (f"Goal {year}", None)
    ]
    submit_claims(claims, by=None)
    assert (values(ACME, "goal", "1950-06-01"), Claim.objects.count()) == (["Goal 1950"], 200)
