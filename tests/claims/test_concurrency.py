from concurrent.futures import ThreadPoolExecutor
from concurrent.futures import TimeoutError as StillWaiting
from threading import Event

import pytest
from django.db import connection, transaction

from claims.known_time import pin_known_time
from claims.merging import merge_subjects
from claims.models import Claim, Subject
from gate.database import fetch
from tests.facts import ACME, assert_beliefs_are_fresh, describe, say, values
from tests.support.waiting import wait_for

pytestmark = pytest.mark.django_db(transaction=True)


def in_own_connection(function):
    def run(*args):
        try:
            return function(*args)
        finally:
            connection.close()

    return run


def test_concurrent_writers_to_one_slot_lose_nothing():
    describe("account:first", name="First")

    def write(writer):
        return [say(ACME, "plan", f"Plan {writer}-{n}", f"source-{writer}")["recorded_at"] for n in range(8)]

    with ThreadPoolExecutor(4) as pool:
        times = [time for batch in pool.map(in_own_connection(write), range(4)) for time in batch]

    assert len(set(times)) == Claim.objects.filter(subject__key=ACME).count() == 32
    assert values(ACME, "plan") == [f"Plan {writer}-7" for writer in range(4)]
    assert_beliefs_are_fresh()


def test_a_past_read_waits_for_a_writer_that_has_stamped():
    describe(ACME, plan="Pro")
    stamped, may_commit, times = Event(), Event(), []

    def slow_write():
        with transaction.atomic():
            times.append(say(ACME, "plan", "Team")["recorded_at"])
            stamped.set()
            may_commit.wait(30)

    with ThreadPoolExecutor(2) as pool:
        pool.submit(in_own_connection(slow_write))
        assert stamped.wait(30)
        try:
            assert values(ACME, "plan") == ["Pro"]
            assert pin_known_time() < times[0]
            read = pool.submit(in_own_connection(lambda: values(ACME, "plan", known_at=times[0])))
            with pytest.raises(StillWaiting):
                read.result(timeout=0.3)
        finally:
            may_commit.set()
        assert read.result() == ["Team"]


@pytest.mark.parametrize("first_is", ["head", "member"])
def test_a_merge_does_not_deadlock_with_a_writer_of_its_other_keys(first_is):
    first, second, other = (describe(f"account:{name}", plan="Pro").id for name in "abc")
    member, head = (first, second) if first_is == "member" else (second, first)
    merge_subjects(duplicate_id=member, into_id=head, by=None)

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():  # a writer of both keys, caught between its two locks
            Subject.objects.select_for_update(no_key=True).get(id=first)
            merging = pool.submit(
                in_own_connection(lambda: merge_subjects(duplicate_id=second, into_id=other, by=None))
            )
            wait_for(lambda: fetch("SELECT 1 FROM pg_locks WHERE NOT granted"))
            Subject.objects.select_for_update(no_key=True).get(id=second)
        merging.result()
    assert Subject.objects.filter(merged_into=other).count() == 2
