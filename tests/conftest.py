import uuid

import pytest
import redis
from django.conf import settings as django_settings
from django.test import override_settings
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from claimbook.home import Home
from claimbook.stack.embedded import EmbeddedServers

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def servers():
    """This run's own PostgreSQL and broker, started by the first test that needs them."""
    with EmbeddedServers(Home(django_settings.CLAIMBOOK_HOME)) as running:
        yield running


@pytest.fixture(scope="session")
def django_db_modify_db_settings(servers):
    """pytest-django asks for this before it creates the test database."""


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory):
    """Each test has its own stored files and ledger, and leaves the cache and the queue empty."""
    folder = tmp_path_factory.getbasetemp() / uuid.uuid4().hex
    folder.mkdir()
    with override_settings(MEDIA_ROOT=folder / "files", LEDGER_DIR=folder / "ledger"):
        yield
    socket = Home(django_settings.CLAIMBOOK_HOME).broker_socket
    if socket.exists():
        with redis.Redis(unix_socket_path=str(socket)) as broker:
            broker.flushall()
