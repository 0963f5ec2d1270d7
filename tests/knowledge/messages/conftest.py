import pytest

from tests.facts import ACME, describe
from tests.knowledge.messages.mailing import ANA, BO


@pytest.fixture
def acme(db):
    account = describe(ACME, name="Acme Corp", domain="acme.example", seats=100, observed_at="2024-01-01")
    describe(ANA, name="Ana Jennings", email="ana@acme.example", works_at=ACME)
    describe(BO, name="Bo Lindgren", email="bo@acme.example", works_at=ACME)
    return account
