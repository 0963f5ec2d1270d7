import pytest

from claims.models import Source
from tests.facts import describe


@pytest.fixture
def billing(db):
    """Billing disagrees with the CRM on three plans and one seat count; a sheet disagrees on another."""
    for name, arr in {"Acme": 5000, "Brio": 900, "Cask": 100}.items():
        describe(f"account:{name.lower()}", "CRM", name=name, arr=str(arr), plan="Pro", seats="5")
        describe(f"account:{name.lower()}", "Billing", plan="Enterprise")
    describe("account:acme", "Billing", seats="6")
    describe("account:brio", "Sheet", seats="7", owner="dana")
    return Source.objects.get(name="Billing")


@pytest.fixture
def client(billing, signed_in, agent):
    return signed_in(agent)
