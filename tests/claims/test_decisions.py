import pytest

from claims.models import Subject
from claims.retraction import retract_decision
from claims.values import parse_value
from gate.errors import Conflict, NotFound, Refused
from tests.facts import ACME, assert_beliefs_are_fresh, decide, describe, history_size, say, values


@pytest.fixture(autouse=True)
def pro(db):
    say(ACME, "plan", "Pro", observed_at="2025-01-01")


@pytest.mark.parametrize(
    ("action", "value", "details", "error", "cause"),
    [
        ("end", "Pro", {"at": "2025-01-01"}, Refused, "before the start"),
        ("end", "Team", {"at": "2025-02-01"}, Conflict, "never had"),
        ("correct", "Team", {"valid_from": "2025-02-01", "valid_to": "2025-02-01"}, Refused, "before the start"),
        ("settle", "Pro", {}, Conflict, "not contested"),
        ("unsuppress", "Pro", {}, Conflict, "not suppressed"),
        ("suppress", "Pro", {"right_value": parse_value("text", "PRO")}, Refused, "the one that you are suppressing"),
    ],
)
def test_a_refused_decision_changes_nothing(action, value, details, error, cause):
    before = history_size()
    with pytest.raises(error, match=cause):
        decide(action, ACME, "plan", value, **details)
    assert history_size() == before


@pytest.mark.parametrize("second", ["2025-02-01", "2025-03-01", "2025-04-01"])
def test_a_second_end_points_to_correct(second):
    decide("end", ACME, "plan", "Pro", at="2025-03-01")
    with pytest.raises(Conflict, match="Correct"):
        decide("end", ACME, "plan", "Pro", at=second)


def test_times_compare_as_instants():
    decide("end", ACME, "plan", "Pro", at="2025-03-01T01:00Z")
    assert values(ACME, "plan", "2025-03-01T12:00Z") == values(ACME, "plan", "2025-03-01T03:30+02:00") == []
    assert values(ACME, "plan", "2025-03-01T02:30+02:00") == ["Pro"]


def test_ending_a_fact_of_nobody_creates_nobody():
    with pytest.raises(NotFound):
        decide("end", "account:nobody", "plan", "Pro", at="2025-02-01")
    assert Subject.objects.count() == 1


def test_a_decision_on_a_page_that_is_out_of_date_is_refused():
    say(ACME, "plan", "Team", "desk", observed_at="2025-02-01")
    seen_at = Subject.objects.get().stamped_at
    say(ACME, "seats", 12)
    say(ACME, "plan", "Pro")
    decide("suppress", ACME, "plan", "Free", seen_at=seen_at)  # neither changed the plan's answer
    say(ACME, "plan", "Basic", "billing")
    with pytest.raises(Conflict, match="changed since"):
        decide("settle", ACME, "plan", "Team", seen_at=seen_at)


def test_a_page_that_showed_a_subjects_first_write_is_up_to_date():
    decide("end", ACME, "plan", "Pro", at="2025-02-01", seen_at=Subject.objects.get().stamped_at)
    assert values(ACME, "plan") == []


def test_suppressing_can_say_what_is_right():
    decide("suppress", ACME, "plan", "Pro", since="2025-06-01", right_value=parse_value("text", "Team"))
    say(ACME, "plan", "Pro")
    assert (values(ACME, "plan", "2025-02-01"), values(ACME, "plan")) == (["Pro"], ["Team"])


def test_a_correction_to_a_suppressed_value_is_refused():
    decide("suppress", ACME, "plan", "Team")
    with pytest.raises(Conflict, match="Lift the suppression"):
        decide("correct", ACME, "plan", "Team", valid_from="2025-02-01")


def test_correcting_one_of_many_values_and_taking_it_back():
    describe("person:ana", observed_at="2025-01-01", email=["a@acme.example", "typo@acme.example"])
    wrong = parse_value("email", "typo@acme.example")
    decided = decide("correct", "person:ana", "email", "b@acme.example", valid_from="2025-01-01", replaces=wrong)
    assert values("person:ana", "email") == ["a@acme.example", "b@acme.example"]
    retract_decision(decision_id=decided.id, by=None)
    assert values("person:ana", "email") == ["a@acme.example", "typo@acme.example"]
    decide("correct", "person:ana", "email", None, valid_from="2025-02-01")
    assert values("person:ana", "email") == []
    assert_beliefs_are_fresh()
