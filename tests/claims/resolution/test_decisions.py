"""What people can do: End, Suppress, Correct, Settle and Retract."""

import pytest

from claims.resolution import FOREVER, Action, Closure, Hidden, Rule, Standing
from tests.claims.resolution.slots import DropsRepeats, KeepsAll, day


@pytest.fixture(params=[KeepsAll, DropsRepeats])
def slot(request):
    return request.param()


def test_a_hidden_run_still_closes_what_it_closed(slot):
    slot.claim("pro", "01-01")
    team = slot.claim("team", "02-01", "02-01", source="billing")
    end = slot.end("team", "03-01")
    assert slot.at("04-01") == [""]
    assert slot.run(team).hidden == (Hidden(day("03-01"), FOREVER, end, Action.END),)


def test_end_spares_dated_claims_that_start_later(slot):
    slot.claim("pro", "01-01")
    slot.claim("pro", "01-02", "06-01", source="billing")
    slot.end("pro", "03-01")
    assert slot.at("04-01", "06-01") == ["", "pro"]


def test_end_spares_a_renewal_that_arrives_later(slot):
    slot.claim("pro", "01-01", "01-01", "03-01")
    slot.end("pro", "02-01")
    slot.claim("pro", "03-01", "03-01", "05-01")
    slot.claim("pro", "03-02")
    assert slot.at("02-15", "04-01") == ["", "pro"]


@pytest.mark.parametrize("between", ["red", None])
def test_end_spares_a_value_that_came_back_even_if_the_interruption_is_suppressed(slot, between):
    for fact, seen in [("green", "01-01"), (between, "03-01"), ("green", "05-01")]:
        slot.claim(fact, seen)
    slot.end("green", "02-01")
    slot.suppress("red")
    assert slot.at("04-01", "05-01") == ["", "green"]


def test_a_second_end_of_one_period_points_to_the_first(slot):
    slot.claim("pro", "01-01")
    assert slot.ends_again("pro", "03-01") is None
    first = slot.end("pro", "03-01")
    assert [slot.ends_again("pro", at) for at in ("02-01", "03-01", "04-01")] == [first] * 3
    slot.claim("pro", "05-01", "05-01")
    assert [slot.ends_again("pro", at) for at in ("02-01", "08-01")] == [first, None]
    second = slot.end("pro", "08-01")
    assert [slot.ends_again("pro", at) for at in ("02-01", "07-01", "09-01")] == [first, second, second]


def test_an_earlier_period_can_be_ended_after_a_later_one(slot):
    for fact, seen in [("green", "01-01"), ("red", "03-01"), ("green", "05-01")]:
        slot.claim(fact, seen)
    slot.end("green", "06-01")
    assert slot.ends_again("green", "02-01") is None


def test_a_suppressed_value_interrupts_nothing_and_is_struck_out_where_it_was_said(slot):
    pro, wrong, _ = slot.claim("pro", "01-01"), slot.claim("wrong", "02-01"), slot.claim("pro", "03-01")
    suppression = slot.suppress("wrong")
    assert [period[:5] for period in slot.periods()] == [
        ("pro", Standing.ASSERTED, day("01-01"), FOREVER, (pro,)),
        ("wrong", Standing.SUPPRESSED, day("02-01"), day("03-01"), (wrong,)),
    ]
    assert slot.run(wrong).suppressed_by == suppression
    slot.retract(suppression)
    assert slot.at("02-15", "03-15") == ["wrong", "pro"]


def test_a_value_suppressed_since_a_date_keeps_its_past_and_what_it_closed(slot):
    slot.claim("pro", "01-01")
    wrong = slot.claim("wrong", "02-01")
    suppression = slot.suppress("wrong", "03-01")
    slot.claim("wrong", "04-01")
    assert slot.at("02-15", "03-01", "05-01") == ["wrong", "", ""]
    assert slot.periods()[-1][:4] == ("wrong", Standing.SUPPRESSED, day("03-01"), FOREVER)
    assert (slot.run(wrong).suppressed_by, slot.run(wrong).own_end) == (suppression, FOREVER)


def test_a_suppression_covers_a_correction(slot):
    slot.correct("wrong", "01-01")
    slot.suppress("wrong")
    assert [period.standing for period in slot.periods()] == [Standing.SUPPRESSED]


def test_a_correction_neither_closes_known_runs_nor_is_closed_by_them(slot):
    slot.claim("pro", "01-01")
    slot.claim("team", "02-15", "02-15", "02-20", source="billing", confidence=0.5)
    slot.claim("max", "02-25", "02-25", "02-26", source="billing", confidence=0.6)
    slot.claim("pro", "02-10", "02-10", source="desk", confidence=1)
    correction = slot.correct("trial", "02-01", "03-01")
    assert slot.at("02-15", "02-28", "03-01") == ["trial", "trial", "pro"]
    assert slot.periods()[1][4:6] == ((correction,), True)


def test_a_correction_to_nothing_leaves_a_gap(slot):
    slot.claim("pro", "01-01")
    slot.correct(None, "02-01", "03-01")
    assert slot.at("01-31", "02-01", "03-01") == ["pro", "", "pro"]


@pytest.mark.parametrize(
    ("start", "confidence", "answer"),
    [(None, 0.8, "pro+team"), (None, 0.95, "pro"), ("03-01", 0.8, "pro"), ("01-01", 0.8, "team"), ("01-01", 1, "pro")],
)
def test_a_later_run_meets_a_correction_like_any_other(slot, start, confidence, answer):
    slot.correct("team", "02-01")
    slot.claim("pro", "03-01", start, confidence=confidence)
    assert slot.at("04-01") == [answer]


def test_a_source_that_caught_up_closes_a_correction_however_weak(slot):
    correction = slot.correct("red", "02-01")
    slot.claim("red", "03-01", confidence=0.2)
    green = slot.claim("green", "05-01", confidence=0.2)
    assert slot.run(correction).closure == Closure(day("05-01"), Rule.CAUGHT_UP, green)
    assert slot.at("05-01") == ["green"]


def test_a_correction_can_be_ended(slot):
    slot.claim("pro", "01-01")
    slot.correct("team", "02-01")
    slot.end("team", "03-01")
    assert slot.at("02-15", "03-01") == ["team", ""]


def test_a_settlement_outlasts_renewals_but_not_news(slot):
    slot.claim("pro", "01-01", "01-01", "04-01")
    slot.claim("team", "02-01", source="desk")
    slot.settle("team", "03-01")
    slot.claim("pro", "04-01", "04-01", "06-01")
    slot.claim("pro", "07-01")
    assert slot.at("01-15", "02-15", "05-01", "07-01") == ["pro", "team", "team", "pro+team"]


def test_a_settlement_leaves_a_known_later_change_alone(slot):
    slot.claim("pro", "01-01")
    slot.claim("team", "02-01", source="desk")
    slot.claim("max", "02-02", "09-01", source="billing")
    slot.settle("team", "03-01")
    assert slot.at("03-01", "09-01") == ["team", "max"]


@pytest.mark.parametrize(("since", "in_march"), [(None, "pro"), ("04-01", "team")])
def test_a_settlement_lapses_where_its_winner_is_suppressed(slot, since, in_march):
    slot.claim("pro", "01-01")
    slot.claim("team", "02-01", source="desk")
    slot.settle("team", "03-01")
    slot.suppress("team", since)
    assert slot.at("03-15", "04-01") == [in_march, "pro"]


def test_a_retracted_claim_takes_its_repeats_with_it(slot):
    first = slot.claim("pro", "01-01")
    slot.claim("pro", "02-01", confidence=0.9)
    slot.retract(first)
    assert slot.periods() == []


def test_a_repeat_after_a_backfill_still_counts_once_the_interruption_is_suppressed(slot):
    for fact, seen in [("pro", "01-01"), ("wrong", "02-01"), ("pro", "03-01")]:
        slot.claim(fact, seen)
    slot.claim("basic", "04-01", "02-15")
    slot.claim("pro", "05-01")
    slot.suppress("wrong")
    assert slot.at("04-15", "05-01") == ["basic", "pro"]
