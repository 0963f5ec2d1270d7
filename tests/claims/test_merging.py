import pytest

from claims.merging import merge_subjects, unmerge_subject
from claims.reading import facts_referring_to
from gate.errors import Conflict, Refused
from tests.facts import ACME, assert_beliefs_are_fresh, decide, describe, history_size, say, values

pytestmark = pytest.mark.django_db
TWIN = "account:acme-2"


def merge(duplicate, into):
    return merge_subjects(duplicate_id=duplicate.id, into_id=into.id, by=None)


def test_both_histories_survive_a_merge_and_its_undoing():
    acme, twin = describe(ACME, plan="Pro", seats=5), describe(TWIN, "billing", plan="Team", arr=100)
    before = say(TWIN, "health", "Green")["recorded_at"]
    merged = merge(twin, acme)
    for key in (ACME, TWIN):
        assert (values(key, "plan"), values(key, "seats"), values(key, "arr")) == (["Pro", "Team"], ["5"], ["100"])
    say(TWIN, "arr", 200, "billing")
    assert_beliefs_are_fresh()

    unmerge_subject(member_id=twin.id, by=None)
    assert (values(ACME, "plan"), values(ACME, "arr")) == (["Pro"], [])
    assert (values(TWIN, "plan"), values(TWIN, "arr")) == (["Team"], ["200"])
    assert values(TWIN, "plan", known_at=before) == ["Team"]
    assert values(TWIN, "plan", known_at=merged) == ["Pro", "Team"]
    assert_beliefs_are_fresh()


def test_duplicates_in_one_source_contest_steadily():
    merge(describe(TWIN, plan="Team"), describe(ACME, plan="Pro"))
    before = history_size()
    for key, plan in [(ACME, "Pro"), (TWIN, "Team")] * 2:
        say(key, "plan", plan)
    assert (values(ACME, "plan"), history_size()) == (["Pro", "Team"], before)


def test_a_suppression_covers_the_merged_key():
    acme, twin = describe(ACME, plan="Pro"), describe(TWIN, plan="Team")
    decide("suppress", TWIN, "plan", "Pro")
    merge(twin, acme)
    assert values(ACME, "plan") == ["Team"]


def test_references_to_merged_keys_are_one_fact():
    acme, twin = describe(ACME, name="Acme"), describe(TWIN, name="Acme")
    ana = describe("person:ana", works_at=ACME)
    say("person:ana", "works_at", TWIN, "desk")
    merge(twin, acme)
    assert values("person:ana", "works_at") == [ACME]
    assert [fact.subject_id for fact in facts_referring_to(acme.id)] == [ana.id]
    unmerge_subject(member_id=twin.id, by=None)
    assert values("person:ana", "works_at") == [ACME, TWIN]
    assert_beliefs_are_fresh()


def test_undoing_a_merge_takes_along_the_keys_it_brought():
    acme, twin, third = describe(ACME, plan="Pro"), describe(TWIN, seats=5), describe("account:acme-3", arr=100)
    merge(third, twin)
    merge(twin, acme)
    assert values(ACME, "arr") == ["100"]
    unmerge_subject(member_id=twin.id, by=None)
    assert (values(ACME, "arr"), values(TWIN, "arr")) == ([], ["100"])
    assert_beliefs_are_fresh()


def test_merges_that_make_no_sense_are_refused():
    acme, twin, ana = describe(ACME, plan="Pro"), describe(TWIN, seats=5), describe("person:ana", name="Ana")
    merge(twin, acme)
    for other in (acme, twin):
        with pytest.raises(Refused, match="itself"):
            merge(other, acme)
    with pytest.raises(Refused, match="account and a person"):
        merge(ana, acme)
    with pytest.raises(Conflict, match="not merged"):
        unmerge_subject(member_id=acme.id, by=None)
