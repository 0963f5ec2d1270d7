"""What holds for any claims and decisions. Few values and few days, so that they collide often."""

from datetime import timedelta
from itertools import combinations, pairwise

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from claims.resolution import (
    ALWAYS,
    DEFAULT_EPSILON,
    FOREVER,
    REMOVED,
    Action,
    Claim,
    Decision,
    Standing,
    explain,
    repeats,
    resolve,
)
from claims.resolution.answer import by_the_full_rules
from tests.claims.resolution.slots import DropsRepeats, KeepsAll, day

seeded = settings(max_examples=100, derandomize=True, database=None, deadline=None)

DAYS = [day("01-01") + timedelta(days=n) for n in range(9)]
days = st.sampled_from(DAYS[:6])
values = st.sampled_from(["a", "b", "c"])


@st.composite
def drafts(draw):
    seen, start = draw(days), draw(st.none() | days)
    end = draw(st.sampled_from([None, None, None, 1, 2]))
    return Claim(
        id=0,
        source=draw(st.sampled_from([1, 1, 1, 2])),
        record=draw(st.sampled_from(["", "r", "s"])),
        fact=draw(st.sampled_from(["a", "a", "b", "b", "c", None, f"{REMOVED}1"])),
        confidence=draw(st.sampled_from([8000, 8000, 8000, 7000, 9500])),
        observed_at=seen,
        valid_from=start,
        valid_to=end and (start or seen) + timedelta(days=end),
    )


@st.composite
def claim_lists(draw):
    """Some claims, and some of the same again on other days."""
    claims = draw(st.lists(drafts(), min_size=1, max_size=6))
    for claim, seen in draw(st.lists(st.tuples(st.sampled_from(tuple(claims)), days), max_size=6)):
        if claim.valid_from or not claim.valid_to or seen < claim.valid_to:
            claims.append(claim._replace(observed_at=seen))
    return claims


@st.composite
def decisions(draw):
    action, start = draw(st.sampled_from(Action)), draw(days)
    if action == Action.CORRECT:
        return Decision(
            0, action, draw(values | st.none()), start, draw(st.sampled_from([FOREVER, start + timedelta(2)]))
        )
    return Decision(0, action, draw(values), ALWAYS if action == Action.SUPPRESS and draw(st.booleans()) else start)


@st.composite
def slots(draw):
    """Claims and decisions, in the order they arrived."""
    entries = draw(claim_lists())
    for decision in draw(st.lists(decisions(), max_size=3)):
        entries.insert(draw(st.integers(0, len(entries))), decision)
    entries = numbered(entries)
    return [e for e in entries if isinstance(e, Claim)], [e for e in entries if isinstance(e, Decision)]


def numbered(entries):
    return [entry._replace(id=id) for id, entry in enumerate(entries, 1)]


def without_ids(periods):
    return [period._replace(claims=()) for period in periods]


def by_report(claims):
    return [[c for c in claims if c.observed_at == seen] for seen in sorted({c.observed_at for c in claims})]


@seeded
@given(slots(), st.data())
def test_the_order_of_the_input_changes_nothing(slot, data):
    shuffled = [data.draw(st.permutations(entries)) for entries in slot]
    assert resolve(*shuffled) == resolve(*slot)
    assert repeats(shuffled[0]) == repeats(slot[0])


@seeded
@given(claim_lists(), st.data())
def test_the_order_of_arrival_changes_nothing(claims, data):
    shuffled = data.draw(st.permutations(claims))
    assert without_ids(resolve(numbered(shuffled), [])) == without_ids(resolve(numbered(claims), []))


@seeded
@given(slots())
def test_dropping_unneeded_repeats_changes_nothing(slot):
    claims, decided = slot
    # A store holds the first part of a report whatever follows, so here no decision falls inside one.
    assume(not any(report[0].id < id < report[-1].id for report in by_report(claims) for id, *_ in decided))
    unneeded = {id for id, repeat in repeats(claims).items() if not repeat.needed}
    assert resolve([claim for claim in claims if claim.id not in unneeded], decided) == resolve(claims, decided)


@seeded
@given(claim_lists(), st.booleans())
def test_a_store_that_drops_repeats_answers_like_one_that_keeps_them(claims, one_at_a_time):
    full, lean = KeepsAll(), DropsRepeats()
    for report in by_report(claims):
        for batch in [[claim] for claim in report] if one_at_a_time else [report]:
            full.write(batch)
            lean.write(batch)
    assert without_ids(lean.periods()) == without_ids(full.periods())


@seeded
@given(claim_lists(), st.booleans(), st.data())
def test_a_replay_stores_nothing(claims, all_at_once, data):
    store = DropsRepeats()
    for batch in [claims] if all_at_once else by_report(claims):
        store.write(batch)
    stored = list(store.claims)
    for batch in [data.draw(st.permutations(claims)), *data.draw(st.permutations(by_report(claims)))]:
        store.write(batch)
        assert store.claims == stored


@seeded
@given(st.lists(drafts(), max_size=4))
def test_the_shortcut_gives_what_the_full_rules_give(claims):
    claims = numbered(claims)
    for some in (list(some) for size in range(5) for some in combinations(claims, size)):
        assert resolve(some, []) == by_the_full_rules(some, [], DEFAULT_EPSILON)


@seeded
@given(slots())
def test_periods_of_one_fact_never_overlap_and_are_joined(slot):
    periods = sorted(resolve(*slot), key=lambda period: (period.fact, period.valid_from))
    assert all(period.valid_from < period.valid_to and period.claims for period in periods)
    for first, second in pairwise(periods):
        if first.fact == second.fact:
            assert first.valid_to <= second.valid_from
            assert first.valid_to < second.valid_from or first.standing != second.standing


@seeded
@given(slots())
def test_one_value_is_asserted_or_several_are_contested(slot):
    periods = resolve(*slot)
    for at in DAYS:
        standings = [period.standing for period in periods if period.valid_from <= at < period.valid_to]
        asserted, contested = standings.count(Standing.ASSERTED), standings.count(Standing.CONTESTED)
        assert (asserted <= 1 and not contested) or (contested > 1 and not asserted)
        assert asserted or contested or Standing.OUTRANKED not in standings


@seeded
@given(slots())
def test_a_suppressed_value_never_holds(slot):
    for period in resolve(*slot):
        for decision in slot[1]:
            if (decision.action, decision.fact) == (Action.SUPPRESS, period.fact):
                assert period.standing == Standing.SUPPRESSED or period.valid_to <= decision.valid_from


@seeded
@given(slots())
def test_every_claim_is_explained_once(slot):
    explained = [id for view in explain(*slot) if view.source for id in view.claims + view.repeats]
    assert sorted(explained) == [claim.id for claim in slot[0]]
