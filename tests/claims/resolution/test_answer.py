"""Steps 2 and 3: closing between sources, and the periods that come out."""

from datetime import datetime

import pytest

from claims.resolution import FOREVER, REMOVED, Closure, Ending, Period, Rule, Standing, resolve
from tests.claims.resolution.slots import KeepsAll, day


@pytest.fixture
def slot():
    return KeepsAll()


def outline(slot):
    return [(period.fact, period.standing, period.ending) for period in slot.periods()]


@pytest.mark.parametrize(
    ("start", "confidence", "rule"),
    [
        (None, 0.9001, Rule.MORE_CONFIDENT),
        (None, 0.9, None),
        ("01-01", 0.9001, Rule.MORE_CONFIDENT),
        ("01-01", 0.9, None),
        ("02-01", 0.7, Rule.NEWER_DATED),
        ("02-01", 0.6999, None),
        ("2024-12-01", 1, None),
    ],
)
def test_when_one_source_closes_another(slot, start, confidence, rule):
    old = slot.claim("pro", "01-01")
    new = slot.claim("team", "02-01", start, source="billing", confidence=confidence)
    assert slot.run(old).closure == (rule and Closure(day(start or "02-01"), rule, new))
    assert slot.run(old).own_end == FOREVER


def test_a_closed_run_does_not_come_back(slot):
    slot.claim("pro", "01-01")
    slot.claim("team", "02-01", "02-01", "03-01", source="billing")
    assert slot.at("03-01") == [""]


def test_epsilon_can_be_set(slot):
    slot.claim("pro", "01-01")
    slot.claim("team", "02-01", source="desk", confidence=0.75)
    assert [period.standing for period in resolve(slot.claims, [], 0)] == [Standing.ASSERTED, Standing.OUTRANKED]


def test_dissent_counts_again_once_the_stronger_value_ends(slot):
    slot.claim("pro", "01-01", "01-01", "03-01", confidence=0.9)
    slot.claim("basic", "02-01", source="mail", confidence=0.5)
    assert outline(slot) == [
        ("pro", Standing.ASSERTED, Ending.SUPERSEDED),
        ("basic", Standing.OUTRANKED, Ending.CONTINUES),
        ("basic", Standing.ASSERTED, Ending.OPEN),
    ]


def test_a_value_that_leaves_a_contest_has_ended(slot):
    slot.claim("pro", "01-01")
    slot.claim("team", "02-01", source="desk")
    slot.end("team", "03-01")
    assert outline(slot) == [
        ("pro", Standing.ASSERTED, Ending.CONTINUES),
        ("pro", Standing.CONTESTED, Ending.CONTINUES),
        ("team", Standing.CONTESTED, Ending.ENDED),
        ("pro", Standing.ASSERTED, Ending.OPEN),
    ]


def test_touching_periods_are_joined_and_cite_no_repeats(slot):
    first = slot.claim("pro", "01-01", "01-01", "02-01")
    second = slot.claim("pro", "02-01", source="desk")
    slot.claim("pro", "03-01", source="desk")
    assert slot.periods() == [
        Period("pro", Standing.ASSERTED, day("01-01"), FOREVER, (first, second), True, Ending.OPEN)
    ]


def test_an_erased_value_closes_what_it_closed(slot):
    slot.claim("ana", "01-01")
    slot.claim(f"{REMOVED}1", "02-01")
    assert outline(slot) == [
        ("ana", Standing.ASSERTED, Ending.SUPERSEDED),
        (f"{REMOVED}1", Standing.REMOVED, Ending.OPEN),
    ]


@pytest.mark.parametrize("confidence", [0.8, 0.3])
def test_an_erased_value_neither_contests_nor_outranks(slot, confidence):
    slot.claim(f"{REMOVED}1", "01-01")
    slot.claim("ben", "02-01", source="desk", confidence=confidence)
    assert outline(slot)[1] == ("ben", Standing.ASSERTED, Ending.OPEN)


def test_times_compare_as_instants(slot):
    slot.claim("pro", "01-01")
    slot.end("pro", datetime.fromisoformat("2025-06-01T01:00Z"))
    instants = ["2025-06-01T02:30+02:00", "2025-06-01T03:30+02:00", "2025-06-01T12:00Z"]
    assert slot.at(*map(datetime.fromisoformat, instants)) == ["pro", "", ""]
