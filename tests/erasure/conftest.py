import pytest

from tests.facts import ACME, describe


@pytest.fixture
def ana(db):
    """The person to erase, beside an account and a colleague who must come through unharmed."""
    describe(ACME, name="Acme", plan="Pro")
    describe("person:bo", name="Bo Lindgren", email="bo@acme.example")
    return describe("person:ana", name="Ana Jennings", email="ana.jennings@acme.example", phone="+1 415 555 0134")
