"""When the scrub runs, and what it says where it may not. test_running.py searches the bytes."""

import psycopg
import pytest
from django.db import connection

from erasure import progress, scrub
from erasure.progress import ask_for_scrub, run_purge, run_scrub
from gate.database import fetch
from gate.errors import Conflict
from tests.erasing import approved, verified

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def waiting(ana, officer):
    request = approved("person:ana", officer)
    run_purge(request.id)
    return request


def test_a_long_scrub_waits_for_the_night_or_an_officer_and_serves_every_request(
    waiting, officer, settings, monkeypatch
):
    run_purge(approved("person:bo", officer).id)
    monkeypatch.setattr(progress, "LONGEST_DAYTIME_LOCK", 0)
    settings.SCRUB_HOURS = []
    assert run_scrub() == 0
    assert "tonight" in waiting.checks.get().detail
    assert verified(waiting).state == "purged"

    assert ask_for_scrub(by=officer) == run_scrub(patience=60) == 2
    assert verified(waiting).state == "verified"


def test_a_long_scrub_runs_in_its_hours(waiting, settings, monkeypatch):
    monkeypatch.setattr(progress, "LONGEST_DAYTIME_LOCK", 0)
    settings.SCRUB_HOURS = range(24)
    assert run_scrub(patience=60) == 1


def test_it_steps_back_from_a_table_that_is_in_use(waiting, monkeypatch):
    monkeypatch.setattr(scrub, "LOCK_ATTEMPTS", 1)
    database = connection.settings_dict
    with psycopg.connect(host=database["HOST"], port=5432, user=database["USER"], dbname=database["NAME"]) as reader:
        reader.execute("LOCK access_notice IN ACCESS SHARE MODE")
        with pytest.raises(Conflict, match="access_notice is in use"):
            run_scrub(now=True, patience=60)
    assert (verified(waiting).state, run_scrub(patience=60)) == ("purged", 1)


def test_an_emptied_table_loses_its_statistics(ana, officer):
    statistics = "SELECT FROM pg_stats WHERE concat(histogram_bounds, most_common_vals) ILIKE '%%jennings%%'"
    fetch("ANALYZE claims_claim", prepare=False)
    assert fetch(statistics)
    progress.finish(approved("person:ana", officer).id)
    assert not fetch(statistics)


def test_layers_that_are_not_permitted_are_listed_as_retained(waiting, settings):
    settings.EMBEDDED_DATABASE = False
    with connection.cursor() as cursor:
        cursor.execute("CREATE ROLE tenant IN ROLE pg_read_all_data, pg_write_all_data; SET ROLE tenant")
        try:
            assert run_scrub(patience=60) == 1
        finally:
            cursor.execute("RESET ROLE; DROP ROLE tenant")
    retained = " | ".join(copy["what"] for copy in verified(waiting).receipt.document["retained_copies"])
    assert all(layer in retained for layer in ("Dead rows", "statistics", "write-ahead log", "replicas"))
