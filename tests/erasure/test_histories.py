"""Whatever the history, an erasure leaves no trace and changes no answer that was not about the person."""

import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from claims.merging import merge_subjects, unmerge_subject
from claims.models import Claim, Subject
from claims.reading import Moment, read_subject
from claims.retraction import retract_claim
from gate.errors import Refused
from tests.erasing import erase, tables_holding
from tests.facts import ACME, assert_beliefs_are_fresh, decide, describe, say

ANA, TWIN = "person:ana", "account:twin"
VALUES = {
    "champion": [ANA, "person:bo", "person:cy"],
    "owner": ["Ana Jennings", "ana  jennings", "Bo", "Cy"],
    "note": ["Ask Ana Jennings", "ana.jennings@acme.example", "Likes tea"],
}
DAYS = [datetime(2025, 1, 1, tzinfo=UTC) + timedelta(days=30 * month) for month in range(6)]


def do_something(dice):
    subject, predicate = dice.choice([ACME, ACME, TWIN]), dice.choice(list(VALUES))
    slot = (subject, predicate, dice.choice(VALUES[predicate]))
    early, late = sorted(dice.sample(DAYS, 2))
    dates = dice.choice([{"observed_at": early.isoformat()}, {"valid_from": early.isoformat()}])
    twin, acme = (Subject.objects.get(key=key).id for key in (TWIN, ACME))
    operations = [
        *[lambda: say(*slot, dice.choice(["crm", "support"]), **dates)] * 8,
        lambda: say(subject, predicate, None, observed_at=late.isoformat()),
        lambda: decide("end", *slot, at=late),
        lambda: decide("suppress", *slot, since=late),
        lambda: decide("unsuppress", *slot),
        lambda: decide("correct", *slot, valid_from=early, valid_to=late),
        lambda: decide("settle", *slot),
        lambda: retract_claim(claim_id=dice.choice(Claim.objects.filter(subject=acme).order_by("id")).id, by=None),
        lambda: merge_subjects(duplicate_id=twin, into_id=acme, by=None),
        lambda: unmerge_subject(member_id=twin, by=None),
    ]
    with suppress(Refused):
        dice.choice(operations)()


def answers(known_times):
    moments = [Moment(day, known_at) for day in DAYS for known_at in known_times]
    return [
        (key, moment, fact["predicate"], fact["value"], fact["status"], fact["valid_from"], fact["valid_to"])
        for key in (ACME, TWIN)
        for moment in moments
        for fact in read_subject(key, moment)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_only_the_person_goes(ana, officer, seed):
    dice, known_times = random.Random(seed), []
    describe(TWIN, name="Twin")
    for _ in range(5):
        for _ in range(8):
            do_something(dice)
        known_times.append(say("account:clock", "seats", len(known_times))["recorded_at"])
    before = answers(known_times), answers([None])
    past, present = ([one for one in some if "jennings" not in one[3].lower() and one[3] != ANA] for some in before)

    erase(ANA, officer)
    assert answers(known_times) == past
    assert [one[:4] for one in answers([None])] == [one[:4] for one in present]
    assert tables_holding("jennings", ANA) == set()
    assert_beliefs_are_fresh()
