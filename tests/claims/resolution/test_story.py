"""Step 1: each source's own story. Every test runs with all repeats stored, and with the unneeded ones dropped."""

import pytest

from claims.resolution import Closure, Rule
from tests.claims.resolution.slots import DropsRepeats, KeepsAll, day


@pytest.fixture(params=[KeepsAll, DropsRepeats])
def slot(request):
    return request.param()


def test_a_run_is_dated_if_its_first_claim_is_and_takes_its_best_confidence(slot):
    first = slot.claim("pro", "02-01", "01-01", confidence=0.5)
    slot.claim("pro", "03-01", confidence=0.9)
    slot.claim("pro", "04-01", confidence=0.6)
    assert (slot.run(first).dated, slot.run(first).confidence) == (True, 9000)


def test_a_repeat_under_any_record_adds_no_history(slot):
    slot.claim("pro", "01-01", "01-01", record="a")
    before = slot.periods()
    slot.claim("pro", "02-01", record="b")
    slot.claim("pro", "03-01", "01-01", record="c")
    assert slot.periods() == before


def test_a_renewal_continues_the_run_and_any_other_dated_claim_starts_one(slot):
    first = slot.claim("pro", "01-01", "01-01", "02-01")
    renewal = slot.claim("pro", "02-01", "02-01", "03-01")
    other = slot.claim("pro", "03-05", "03-02")
    assert (slot.run(first).claims, slot.run(other).claims) == ((first, renewal), (other,))


def test_a_period_that_was_cut_short_is_not_renewed(slot):
    slot.claim("pro", "01-01", "01-01", "03-01")
    slot.claim("basic", "02-01")
    again = slot.claim("pro", "03-01", "03-01")
    assert slot.run(again).claims == (again,)


def test_an_end_reaches_only_open_claims_observed_earlier_that_start_before_it(slot):
    slot.claim("pro", "01-01")
    slot.claim("pro", "01-02", "09-01")
    slot.claim("pro", "02-01", "02-01", "03-01")
    assert slot.at("02-15", "03-01", "09-01") == ["pro", "", "pro"]
    slot.claim("pro", "04-01", "01-15")
    assert slot.at("03-01") == ["pro"]


def test_a_later_start_closes_the_run(slot):
    pro, basic = slot.claim("pro", "01-01"), slot.claim("basic", "03-01", "02-01", "04-01")
    assert slot.run(pro).closure == Closure(day("02-01"), Rule.MOVED_ON, basic)
    assert slot.at("05-01") == [""]


def test_a_replaced_claim_closes_nothing_and_cannot_be_repeated(slot):
    slot.claim("pro", "01-01")
    basic = slot.claim("basic", "02-01", "02-01")
    pro = slot.claim("pro", "02-02", "02-01")
    assert slot.run(basic).closure == Closure(day("02-01"), Rule.REPLACED, pro)
    assert [period.fact for period in slot.periods()] == ["pro"]
    slot.claim("basic", "02-03", "02-01")
    assert slot.at("03-01") == ["basic"]


def test_a_replaced_end_ends_nothing(slot):
    slot.claim("pro", "01-01")
    slot.claim("pro", "02-01", "02-01", "03-01")
    slot.claim("pro", "02-02", "02-01")
    assert slot.at("04-01") == ["pro"]


@pytest.mark.parametrize("start", [None, "01-01"])
def test_values_reported_together_stand_until_one_is_left_out(slot, start):
    _, basic = slot.report("01-01", "pro", "basic", start=start)
    slot.report("02-01", "pro", "basic", start=start)
    slot.report("03-01", "pro", start=start)
    slot.report("04-01", "pro", start=start)
    assert slot.at("02-15", "03-01") == ["basic+pro", "pro"]
    assert slot.run(basic).closure.rule == Rule.LEFT_OUT


@pytest.mark.parametrize("other", ["basic", None])
def test_a_report_may_arrive_row_by_row(slot, other):
    for seen in ("01-01", "02-01", "03-01"):
        slot.claim(other, seen)
        slot.claim("pro", seen)
    assert {(period.valid_from, period.valid_to.year) for period in slot.periods()} == {(day("01-01"), 9999)}


@pytest.mark.parametrize("start", [None, "01-01"])
def test_what_follows_nothing_is_a_new_run(slot, start):
    slot.claim("pro", "01-01", start)
    slot.claim(None, "02-01")
    assert slot.at("03-01") == [""]
    again = slot.claim("pro", "03-01", start)
    assert slot.run(again).claims == (again,)
    assert slot.at("03-01") == ["pro"]


def test_nothing_closes_only_its_own_source(slot):
    pro, desk = slot.claim("pro", "01-01"), slot.claim("basic", "01-01", source="desk")
    blank = slot.claim(None, "02-01", confidence=1)
    assert slot.run(pro).closure == Closure(day("02-01"), Rule.SAID_NOTHING, blank)
    assert slot.run(desk).closure is None


def test_a_late_older_sighting_moves_the_start_back_and_keeps_the_decisions(slot):
    slot.claim("pro", "03-01")
    slot.end("pro", "04-01")
    slot.claim("pro", "01-01")
    assert slot.at("02-01", "04-01") == ["pro", ""]


def test_a_split_run_resumes_by_its_last_sighting(slot):
    for seen in ("01-01", "03-01", "04-01"):
        slot.claim("pro", seen)
    slot.claim("basic", "02-01")
    assert slot.at("01-15", "02-15", "04-01") == ["pro", "basic", "pro"]


def test_an_end_survives_one_split_after_another(slot):
    slot.claim("pro", "01-01")
    slot.claim("pro", "03-01")
    slot.end("pro", "01-15")
    slot.claim("basic", "02-01")
    assert slot.at("02-15", "04-15") == ["basic", ""]
    slot.claim("pro", "06-01")
    slot.claim("team", "05-01")
    assert slot.at("05-15", "07-01") == ["team", ""]


def test_a_backdated_change_does_not_split_a_run(slot):
    slot.claim("pro", "01-01")
    slot.claim("pro", "03-01")
    slot.claim("basic", "04-01", "02-01")
    assert slot.at("03-15") == ["basic"]


@pytest.mark.parametrize(("record", "in_april"), [("sub", "pro"), ("", "team")])
def test_a_scheduled_change_moves_only_with_its_record(slot, record, in_april):
    slot.claim("pro", "01-01", "01-01", record=record)
    april = slot.claim("team", "02-01", "04-01", record=record)
    slot.claim("team", "03-01", "07-01", record=record)
    assert slot.at("04-15", "07-15") == [in_april, "team"]
    assert (slot.run(april).own_end == day("04-01")) == bool(record)


@pytest.mark.parametrize(("restated", "in_may"), [("03-01", "pro"), ("04-02", "team")])
def test_a_repeat_drops_a_schedule_only_before_it_starts(slot, restated, in_may):
    slot.claim("pro", "01-01", "01-01", record="sub")
    slot.claim("team", "02-01", "04-01", record="sub")
    slot.claim("pro", restated, "01-01", record="sub")
    assert slot.at("05-01") == [in_may]


def test_a_field_history_sent_nightly_undoes_no_decision(slot):
    def send(seen):
        periods = [("basic", "01-01"), ("pro", "02-01"), ("team", "09-01")]
        slot.write([slot.draft(fact, seen, start, record="row") for fact, start in periods])

    send("03-01")
    slot.end("pro", "02-15")
    slot.correct("trial", "01-10", "01-20")
    send("03-02")
    send("03-03")
    assert slot.at("01-15", "02-10", "04-01", "09-01") == ["trial", "pro", "", "team"]


def test_giving_a_standing_value_an_end_undoes_no_decision(slot):
    slot.claim("pro", "01-01")
    slot.end("pro", "02-01")
    slot.claim("pro", "03-01", None, "09-01")
    assert slot.at("04-01") == [""]


@pytest.mark.parametrize("restated", ["a", "b"])
def test_a_change_belongs_to_every_record_that_announced_it(slot, restated):
    slot.write([slot.draft("team", "01-01", "06-01", record=record) for record in "ab"])
    slot.claim("pro", "02-01", record=restated)
    assert slot.at("07-01") == ["pro"]
