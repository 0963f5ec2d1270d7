import pytest
from django.db import OperationalError
from django.test import Client

from erasure.models import Request


@pytest.fixture
def visitor(db):
    return Client(raise_request_exception=False)


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (ZeroDivisionError, 500)])
def test_an_outage_before_any_view_is_told_from_a_fault(visitor, monkeypatch, error, status):
    def fail():
        raise error

    monkeypatch.setattr("access.middleware.pinned_installation", fail)
    page, call = visitor.get("/sign-in/"), visitor.get("/api/v1/predicates")
    assert page.status_code == call.status_code == status
    assert status == 500 or call.json()["detail"] == page.text


def test_nobody_signs_in_unthrottled_while_the_cache_is_away(visitor, settings, tmp_path):
    settings.CACHES = {"default": settings.CACHES["default"] | {"LOCATION": f"unix://{tmp_path}/away"}}
    reply = visitor.post("/sign-in/", {"login": "dana", "password": "anything"})
    assert (reply.status_code, reply.text) == (503, "The broker did not answer. Try again in a moment.")


@pytest.mark.parametrize(("error", "status"), [(OperationalError, 503), (ZeroDivisionError, 500)])
def test_an_outage_while_a_reply_is_put_together_is_told_from_a_fault(api, officer, monkeypatch, error, status):
    def fail(request):
        raise error("the connection is lost")

    monkeypatch.setattr(Request, "checks", property(fail))
    calls = api(officer)
    calls.client.raise_request_exception = False
    reply = calls.post("/erasures", email="ana@acme.example")
    assert reply.status_code == status
