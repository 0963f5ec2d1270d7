import pytest

from erasure.requests import file_erasure
from tests.desk import ADDRESS, ANA, ana


@pytest.fixture
def person(db):
    return ana()


@pytest.fixture
def filed(person, agent):
    return file_erasure(by=agent, subject=ANA, name="Ana Silva", email=ADDRESS, reason="Ana wrote to us")


@pytest.fixture
def desk(signed_in, officer):
    """The officer's client."""
    return signed_in(officer)
