import pytest

from claims.known_time import pretend_known_at
from handoff.record import why
from tests.facts import ACME, decide, describe, say, when
from tests.pages import link, read, words

PLAN = "fields/2/"


@pytest.mark.parametrize(
    ("rival", "sentence"),
    [
        ({}, "CRM (80%) says “Pro”; Billing (80%) says “Team”. Their credibility is within 10 points"),
        ({"confidence": 0.5}, "That outweighs the dissent by more than 10 points: Billing (50%) says “Team”."),
        ({"confidence": 0.95}, "Billing is clearly more credible here, and took over with “Team” on 1 Feb 2025."),
        ({"valid_from": "2025-01-20"}, "Billing dated a later change, to “Team” on 20 Jan 2025."),
    ],
)
def test_the_deciding_rule_is_a_sentence(client, acme, rival, sentence):
    say(ACME, "plan", "Team", "Billing", observed_at="2025-02-01", **rival)
    assert sentence in read(client, acme, PLAN).partition("What each source says")[0]


def test_claims_and_decisions_say_who_and_why(client, acme, agent, second_agent):
    say(ACME, "plan", "Team", "Billing", record="sub_81", by=second_agent)
    decide("settle", ACME, "plan", "Team", by=agent, reason="The invoice says so")
    page = read(client, acme, PLAN)
    assert "Dana Whitlock settled a contest in favour of “Team” The invoice says so" in page
    assert "by Marek Lindqvist" in page
    assert "record sub_81" in page


def test_an_empty_field_says_what_ended_it(client, acme, agent):
    decide("end", ACME, "plan", "Pro", at="2025-03-01", by=agent)
    rule = read(client, acme, PLAN).partition("What each source says")[0]
    assert "No value is known for this time." in rule
    assert "Dana Whitlock said that “Pro” stopped being true on 1 Mar 2025." in rule


def test_an_earlier_known_time_has_its_own_evidence_and_its_own_lane(client, agent):
    with pretend_known_at(when("2025-01-10")):
        acme = describe(ACME, "CRM", plan="Pro")
    with pretend_known_at(when("2025-04-01")):
        decide("correct", ACME, "plan", "Team", valid_from="2025-02-01", by=agent, reason="Late paperwork")
    html = client.get(f"/records/{acme.id}/{PLAN}?at=2025-03-01").text
    assert "Dana Whitlock corrected it to “Team” on 1 Apr 2025" in words(html)
    then = words(client.get(link(html, "10 Jan 2025", after="Known from")).text)
    assert "CRM says so" in then
    assert "Late paperwork" not in then
    assert "10 Jan 2025this page" in then


def test_one_of_many_values_has_its_own_why(client, acme):
    say(ACME, "domain", "a.example", "CRM")
    say(ACME, "domain", "b.example", "Billing")
    page = words(client.get(link(client.get(f"/records/{acme.id}/").text, "b.example")).text)
    assert "Billing says so" in page
    assert "a.example" not in page


def test_a_history_too_long_to_resolve_is_still_listed(client, acme, monkeypatch):
    monkeypatch.setattr(why, "MOST_CLAIMS", 1)
    say(ACME, "plan", "Team", "CRM")
    page = read(client, acme, PLAN)
    assert "too long a history" in page
    assert "CRM said “Pro”" in page
