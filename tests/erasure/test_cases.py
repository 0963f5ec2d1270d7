"""Distinct erasures. Each is read at six instants on both axes, by the test itself, before and after."""

from datetime import UTC, datetime, timedelta
from itertools import product

import pytest
from django.utils import timezone

from claims.intake import SentClaim, submit_claims
from claims.known_time import pretend_known_at
from claims.merging import merge_subjects, unmerge_subject
from claims.models import Belief, Subject
from claims.reading import Moment, read_subject
from gate.errors import NotFound
from tests.erasing import approved, failures, finished, tables_holding
from tests.facts import ACME, assert_beliefs_are_fresh, decide, describe, say, values

ANA = "person:ana"
TRACES = ("jennings", "4155550134", "555-0134", "person:ana", "nings, ana", "okafor", "詹宁斯")
JANUARY, MARCH, JUNE = (datetime(2025, month, 10, tzinfo=UTC) for month in (1, 3, 6))


def id_of(key):
    return Subject.objects.get(key=key).id


def plain_record():
    pass


def champion_of_an_account():
    say(ACME, "champion", ANA, valid_from="2025-02-01")


def named_in_a_note():
    say(ACME, "note", "Renewal call with ANA   jennings's team")


def under_an_old_address():
    say(ANA, "email", "a.jennings@old.example", valid_from="2020-01-01", valid_to="2021-01-01")
    say(ACME, "note", "Invoices went to <A.Jennings@old.example>.")


def under_a_former_name():
    say(ANA, "name", "Ana Okafor", "hr", valid_from="2019-01-01", valid_to="2020-01-01")
    say(ACME, "owner", "Ana Okafor")


def by_phone_in_another_spelling():
    say(ACME, "note", "Ring (415) 555-0134 after lunch")


def with_accents_and_wide_letters():
    say(ACME, "note", "Met Ána Ｊennings and Ana\u00a0Jennings")
    say(ACME, "note", "Grüße von Jen\u00adnings, Ana")


def in_a_script_without_spaces():
    say(ANA, "name", "安娜詹宁斯", "support")
    say(ACME, "note", "昨天安娜詹宁斯打来电话")


def merged_duplicate():
    describe("person:ana-2", "support", name="Ana Okafor", email="okafor@home.example")
    say(ACME, "champion", "person:ana-2")
    merge_subjects(duplicate_id=id_of("person:ana-2"), into_id=id_of(ANA), by=None)


def by_a_crm_id_without_its_prefix():
    describe("person:003Hs00004okafor", "support", title="Buyer")
    merge_subjects(duplicate_id=id_of("person:003Hs00004okafor"), into_id=id_of(ANA), by=None)
    say(ACME, "note", "Contact 003Hs00004okafor left")


def merged_into_another_key():
    describe("person:okafor", "support", title="Buyer")
    merge_subjects(duplicate_id=id_of(ANA), into_id=id_of("person:okafor"), by=None)


def merged_by_mistake_and_parted():
    describe("person:cy", "support", title="Clerk")
    merge_subjects(duplicate_id=id_of(ANA), into_id=id_of("person:cy"), by=None)
    with pretend_known_at(MARCH + timedelta(days=60)):
        unmerge_subject(member_id=id_of(ANA), by=None)


def with_every_kind_of_decision():
    say(ANA, "title", "CFO", "support")
    decide("settle", ANA, "title", "CFO", reason="Ana Jennings said so")
    decide("suppress", ANA, "title", "CTO")
    say(ANA, "title", "CTO", "billing")
    decide("correct", ANA, "title", "COO", valid_from="2024-01-01", valid_to="2024-02-01")
    decide("end", ANA, "phone", "+1 415 555 0134", at="2025-03-01")


def in_decisions_on_an_account():
    decide("correct", ACME, "champion", ANA, valid_from="2025-01-01")
    decide("suppress", ACME, "owner", "Ana Jennings")
    say(ACME, "owner", "Ana Jennings")
    say(ACME, "seats", 5, observed_at="2025-01-01")
    decide("end", ACME, "seats", 5, at="2025-03-01", reason="As ana.jennings@acme.example asked")


def in_a_contest():
    say(ACME, "champion", ANA)
    say(ACME, "champion", "person:bo", "support")


def in_a_record_id_and_a_source_name():
    say(ACME, "seats", 9, record="ticket from ana.jennings@acme.example")
    say(ACME, "seats", 9, record="call with Ana Jennings", observed_at="2025-03-09")
    say(ACME, "health", "Good", "Ana Jennings")


def scheduled_for_the_future():
    say(ANA, "title", "CEO", valid_from="2090-01-01")
    say(ACME, "champion", ANA, valid_from="2090-01-01")


def with_2500_claims():
    notes = [SentClaim(subject=ANA, predicate="note", value=f"Note {n}", source="crm") for n in range(2500)]
    assert submit_claims(notes, by=None)["added"] == 2500


CASES = [
    plain_record,
    champion_of_an_account,
    named_in_a_note,
    under_an_old_address,
    under_a_former_name,
    by_phone_in_another_spelling,
    with_accents_and_wide_letters,
    in_a_script_without_spaces,
    merged_duplicate,
    by_a_crm_id_without_its_prefix,
    merged_into_another_key,
    merged_by_mistake_and_parted,
    with_every_kind_of_decision,
    in_decisions_on_an_account,
    in_a_contest,
    in_a_record_id_and_a_source_name,
    scheduled_for_the_future,
    with_2500_claims,
]


def moments():
    now = timezone.now()
    past = [datetime(1900, 1, 1, tzinfo=UTC), JANUARY - timedelta(days=1), MARCH + timedelta(days=1), JUNE, now]
    return [Moment(*pair) for pair in product([*past, datetime(2999, 1, 1, tzinfo=UTC)], [*past, None])]


def everything_shown(keys):
    shown = []
    for key, moment in product(keys, moments()):
        try:
            shown += [fact["value"] for fact in read_subject(key, moment)]
        except NotFound:
            continue
    return " | ".join(shown).lower()


@pytest.mark.parametrize("case", CASES)
def test_the_person_is_gone_at_every_instant(case, officer):
    with pretend_known_at(JANUARY):
        describe(ANA, name="Ana Jennings", email="ana.jennings@acme.example", phone="+1 415 555 0134", title="CTO")
        describe("person:bo", name="Bo Lindgren")
        describe(ACME, name="Acme", plan="Pro")
    with pretend_known_at(MARCH):
        case()
    others = [ACME, "person:bo", "person:cy"]
    assert "jennings" in str(read_subject(ANA)).lower()
    ana = id_of(ANA)

    request = approved(ANA, officer)
    assert [trace for trace in TRACES if trace in everything_shown([ANA, *others])] == []

    finished(request)
    assert [trace for trace in TRACES if trace in everything_shown([ANA, *others])] == []
    assert tables_holding(*TRACES) == set()
    assert not Belief.objects.filter(subject_id=ana).exists()
    assert not Belief.objects.filter(fact=f"REF:{ana}").exists()
    assert (values("person:bo", "name"), values(ACME, "plan", known_at=MARCH)) == (["Bo Lindgren"], ["Pro"])
    assert_beliefs_are_fresh()
    assert failures(request) == {}
    assert [len(set(axis)) for axis in request.receipt.document["probes"].values()] == [6, 6]
