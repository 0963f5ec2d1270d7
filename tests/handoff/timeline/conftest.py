import pytest

from claims.known_time import pretend_known_at
from tests.facts import ACME, decide, describe, say, when


@pytest.fixture
def client(auditor, signed_in):
    return signed_in(auditor)


@pytest.fixture
def acme(agent):
    """Pro from January; in April it turns out to have been Team since February. Seats are contested from March."""
    with pretend_known_at(when("2025-01-10")):
        acme = describe(ACME, "CRM", name="Acme", plan="Pro", seats=5)
    with pretend_known_at(when("2025-03-01")):
        say(ACME, "seats", 7, "Billing")
    with pretend_known_at(when("2025-04-01")):
        decide("suppress", ACME, "plan", "Pro", since="2025-02-01", by=agent, reason="They upgraded")
        decide("correct", ACME, "plan", "Team", valid_from="2025-02-01", by=agent)
    return acme
