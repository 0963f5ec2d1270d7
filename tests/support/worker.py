"""A real Celery worker on the test database and broker."""

import pytest
from django.db import connection

from claimbook.stack.children import WORKER, Child


@pytest.fixture
def worker(transactional_db, servers, settings):
    """Tasks wait in the queue until it has started, so a test only has to wait for their effect."""
    environment = {
        "DJANGO_SETTINGS_MODULE": "tests.support.worker_settings",
        "CLAIMBOOK_LEDGER_DIR": str(settings.LEDGER_DIR),
        "TEST_DATABASE_NAME": connection.settings_dict["NAME"],
        "TEST_MEDIA_ROOT": str(settings.MEDIA_ROOT),
    }
    child = Child(
        "worker",
        [*WORKER, "--concurrency=1", "--include=tests.support.tasks"],
        home=servers.home,
        environment=environment,
    )
    yield child
    child.kill()
