import pytest

from claimbook.drill.stand_in import language_model


@pytest.fixture
def model():
    with language_model() as stand_in:
        yield stand_in
