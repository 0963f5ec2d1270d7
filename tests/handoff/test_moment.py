from datetime import UTC, datetime

import pytest
from django.test import RequestFactory

from access.installation import change_installation, pinned_installation
from claims.reading import NOW, Moment
from gate.errors import Refused
from handoff.moment import moment_of, moment_query
from tests.facts import ACME, describe


def read(query):
    return moment_of(RequestFactory().get(f"/{query}"))


def test_a_date_is_midnight_in_the_installations_zone_unless_a_time_is_given(db):
    change_installation(by=None, time_zone="Europe/Lisbon")
    assert read("?at=2025-07-01&at_time=&known_at=2025-07-02&known_at_time=09:30") == Moment(
        datetime(2025, 6, 30, 23, tzinfo=UTC), datetime(2025, 7, 2, 8, 30, tzinfo=UTC)
    )
    assert read("?at=&known_at=") == NOW


def test_a_moment_survives_a_link_to_the_microsecond(db):
    change_installation(by=None, time_zone="Asia/Kolkata")
    with pinned_installation():
        moment = Moment(read("?at=2025-03-12").at, datetime(2025, 3, 12, 9, 0, 1, 234567, tzinfo=UTC))
        assert moment_query(moment) == "?at=2025-03-12&known_at=2025-03-12T09:00:01.234567Z"
        assert read(moment_query(moment)) == moment


def test_a_bad_date_is_refused_by_the_name_of_its_control(db):
    with pytest.raises(Refused, match="As known on: This is not a date"):
        read("?known_at=soon")


def test_the_banner_is_exact_and_shows_only_away_from_today(agent, signed_in):
    acme = describe(ACME, name="Acme", plan="Pro", observed_at="2025-01-01")
    assert "not today" not in signed_in(agent).get(f"/records/{acme.id}/").text
    page = signed_in(agent).get(f"/records/{acme.id}/?at=2025-03-12").text
    assert "true on <strong>12 Mar 2025, 00:00 UTC</strong>" in page
    assert "<h1>Acme</h1>" in page
