"""Which repeats a store has to keep."""

import pytest

from claims.resolution import Repeat, repeats
from tests.claims.resolution.slots import DropsRepeats, KeepsAll

NIGHTS = [f"03-{night:02}" for night in range(1, 11)]


def test_between_identical_claims_the_lower_id_is_the_original():
    claim = KeepsAll().draft("pro", "01-01")
    assert repeats([claim._replace(id=7), claim._replace(id=3)]) == {7: Repeat(3, needed=False)}


def test_a_repeat_is_needed_when_it_raises_the_confidence():
    slot = KeepsAll()
    ids = [slot.claim("pro", seen, confidence=c) for seen, c in zip(NIGHTS, [0.5, 0.9, 0.9, 0.7], strict=False)]
    assert [repeats(slot.claims)[id].needed for id in ids[1:]] == [True, False, False]


def test_a_repeat_confirms_the_renewal_that_it_restates():
    slot = KeepsAll()
    slot.claim("pro", "01-01", "01-01", "02-01")
    renewal = slot.claim("pro", "02-01", "02-01", "03-01")
    again = slot.claim("pro", "02-02", "02-01", "03-01")
    assert repeats(slot.claims) == {again: Repeat(renewal, needed=False)}


@pytest.mark.parametrize(
    "rows",
    [
        [("pro", None, None)],
        [(None, None, None)],
        [("pro", None, "09-01")],
        [("pro", None, None), ("basic", None, None), ("pro", None, None)],
        [("pro", None, None), (None, None, None)],
        [("basic", "01-01", "02-01"), ("pro", "02-01", None)],
        [("basic", "01-01", None), (None, "01-15", None), ("pro", "02-01", None), ("team", "09-01", None)],
    ],
)
def test_a_nightly_sync_stores_only_its_first_night_and_a_replay_nothing(rows):
    store = DropsRepeats()
    for seen in NIGHTS + NIGHTS[::-1]:
        store.write([store.draft(fact, seen, start, end, record="row") for fact, start, end in rows])
    assert len(store.claims) == len(set(rows))


def test_a_suppressed_value_sent_nightly_is_stored_once():
    store = DropsRepeats()
    store.suppress("wrong")
    for seen in NIGHTS:
        store.claim("wrong", seen)
    assert len(store.claims) == 1


def test_a_late_file_finds_no_half_report():
    store = DropsRepeats()
    for seen, facts in [("01-01", "ab"), ("02-01", "ab"), ("03-01", "a"), ("04-01", "a"), ("01-15", "ab")]:
        store.report(seen, *facts)
    assert store.at("02-15", "03-15") == ["a+b", "a"]
