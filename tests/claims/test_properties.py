"""Properties of the whole store, on PostgreSQL. Those of resolution alone are tested beside it."""

from contextlib import suppress
from datetime import date, timedelta
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claims.intake import SentClaim, submit_claims
from claims.public_ids import stored_id
from claims.reading import Moment, read_subject
from claims.retraction import retract_claim
from gate.errors import Refused
from tests.facts import assert_beliefs_are_fresh, decide, history_size, values, when

pytestmark = pytest.mark.django_db
NUMBERS = count()
DAYS = [(date(2025, 1, 1) + timedelta(days=10 * n)).isoformat() for n in range(8)]
days, plans = st.sampled_from(DAYS), st.sampled_from(["Pro", "Team", "Basic"])
claims = st.fixed_dictionaries(
    {"value": plans | st.none(), "source": st.sampled_from(["crm", "desk"]), "observed_at": days},
    optional={"valid_from": days, "valid_to": days, "confidence": st.sampled_from([0.6, 0.8, 0.95])},
)
steps = st.one_of(
    st.tuples(st.just("claims"), st.lists(claims, min_size=1, max_size=3)),
    st.tuples(st.sampled_from(["end", "suppress", "unsuppress", "correct", "settle"]), st.tuples(plans, days)),
    st.tuples(st.just("retract"), st.integers(0, 5)),
)


def send(subject, batch, predicate="plan"):
    return submit_claims([SentClaim(subject=subject, predicate=predicate, **claim) for claim in batch], by=None)


def fresh_subject():
    subject = f"account:{next(NUMBERS)}"
    send(subject, [{"value": "Named", "source": "crm"}], "name")
    return subject


def answers(subject):
    return [values(subject, "plan", day) for day in DAYS]


@settings(max_examples=25)
@given(st.lists(claims, min_size=2, max_size=6), st.randoms())
def test_arrival_order_changes_nothing(batch, random):
    # The store keeps a run's first and last sighting; a third, in between, is the one thing that order can lose.
    said = [(claim["source"], claim["value"]) for claim in batch]
    batch = [claim for position, claim in enumerate(batch) if said[:position].count(said[position]) < 2]
    together, shuffled = fresh_subject(), fresh_subject()
    send(together, batch)
    for claim in random.sample(batch, len(batch)):
        send(shuffled, [claim])
    assert answers(shuffled) == answers(together)


@settings(max_examples=25)
@given(st.lists(claims, min_size=1, max_size=6))
def test_sending_everything_again_adds_nothing(batch):
    subject = fresh_subject()
    send(subject, batch)
    before = history_size()
    assert send(subject, batch)["added"] == 0
    assert history_size() == before


@settings(max_examples=25)
@given(st.lists(steps, min_size=2, max_size=8), st.sampled_from(["plan", "note"]))
def test_past_reads_never_change_and_beliefs_stay_fresh(story, predicate):
    subject, ids, seen = fresh_subject(), [], {}
    for action, argument in story:
        with suppress(Refused, IndexError):
            if action == "claims":
                reply = send(subject, argument, predicate)
                ids += filter(None, reply["ids"])
                known_at = reply["recorded_at"]
            elif action == "retract":
                known_at = retract_claim(claim_id=stored_id(ids[argument]), by=None).recorded_at
            else:
                plan, day = argument
                time = {"suppress": {"since": day}, "unsuppress": {}, "correct": {"valid_from": day}}
                known_at = decide(action, subject, predicate, plan, **time.get(action, {"at": day})).recorded_at
            seen[known_at] = [read_subject(subject, Moment(when(day))) for day in DAYS]
    for known_at, facts in seen.items():
        assert [read_subject(subject, Moment(when(day), known_at)) for day in DAYS] == facts
    assert_beliefs_are_fresh()
