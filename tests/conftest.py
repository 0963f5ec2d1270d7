import shutil
import uuid

import pytest
import redis
from django.conf import settings as django_settings
from django.db.backends.postgresql.operations import DatabaseOperations
from django.test import override_settings
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from claimbook.home import Home
from claimbook.stack.embedded import EmbeddedServers

pytest_plugins = [
    "tests.cast",
    "tests.support.browser",
    "tests.support.installation",
    "tests.support.s3",
    "tests.support.worker",
]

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


@pytest.fixture(scope="session")
def django_db_keepdb():
    """The whole server is thrown away, so dropping the database first would only cost time."""
    return True


@pytest.fixture(scope="session", autouse=True)
def flush_past_the_triggers():
    """Append-only tables refuse the TRUNCATE with which Django tidies up after a transactional test."""
    flush = DatabaseOperations.execute_sql_flush

    def lifted(self, statements):
        flush(self, ["SET LOCAL session_replication_role = replica", *statements])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(DatabaseOperations, "execute_sql_flush", lifted)
        yield


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory):
    """Each test has its own stored files, and leaves the ledger, the cache and the queue empty."""
    folder = tmp_path_factory.getbasetemp() / uuid.uuid4().hex
    with override_settings(MEDIA_ROOT=folder):
        yield
    for written in django_settings.LEDGER_DIR.glob("*"):
        if written.name != "keys":
            shutil.rmtree(written, ignore_errors=True)
    socket = Home(django_settings.CLAIMBOOK_HOME).broker_socket
    if socket.exists():
        with redis.Redis(unix_socket_path=str(socket)) as broker:
            broker.flushall()
