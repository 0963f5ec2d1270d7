import pytest

from tests.facts import ACME, describe
from tests.imports.importing import load  # noqa: F401


@pytest.fixture
def client(agent, signed_in):
    return signed_in(agent)


@pytest.fixture
def acme(db):
    return describe(ACME, "CRM", observed_at="2025-01-10", name="Acme", plan="Pro")
