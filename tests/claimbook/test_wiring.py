import logging
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group
from django.db import DataError, connection, transaction

from claimbook.logs import ValuelessFormatter
from claimbook.stack.demo_home import claim_for_demo
from gate.errors import Conflict
from tests.cast import make_user
from tests.support.tasks import leave_a_mark
from tests.support.waiting import wait_for


def test_a_worker_runs_a_queued_task(worker):
    leave_a_mark.delay(7)
    assert wait_for(Group.objects.first).name == "mark 7"


def test_the_api_page_works_under_the_content_security_policy(live_server, page):
    response = page.goto(f"{live_server.url}/api/v1/docs")
    assert "default-src 'self'" in response.headers["content-security-policy"]
    page.get_by_role("heading", name="Claimbook").wait_for()


def test_a_failed_statement_leaves_its_values_in_no_log(db, servers):
    value = "Zelda Quarrington"
    with pytest.raises(DataError, match=value) as failure, transaction.atomic():
        connection.cursor().execute("SELECT %s::int", [value])
    details = (failure.type, failure.value, failure.tb)
    line = ValuelessFormatter().format(logging.LogRecord("x", 40, "", 0, "Failed: %r", (failure.value,), details))
    assert "SQLSTATE 22P02" in line
    assert "test_wiring.py" in line
    assert value not in line

    # The statement that a panic would add is cut from the log; asking for it shows that without a panic.
    connection.cursor().execute("SET LOCAL log_min_error_statement = log")
    connection.cursor().execute(f"DO $$ BEGIN RAISE LOG 'first'; END $$ -- {value}\n-- {value}")
    connection.cursor().execute("DO $$ BEGIN RAISE LOG 'second'; END $$")
    log = servers.home.path / "postgres.log"
    wait_for(lambda: "second" in log.read_text())
    assert value not in log.read_text()


def test_the_demo_keeps_out_of_real_data(admin):
    with pytest.raises(Conflict, match="holds real data"):
        claim_for_demo()


def test_the_demo_may_return_to_its_own_data(db):
    claim_for_demo()
    make_user("demo", "Demo", "agent")
    claim_for_demo()


def test_a_failed_request_is_logged_by_its_route(rf):
    request = rf.get("/welcome/secret/")
    request.resolver_match = SimpleNamespace(route="welcome/<token>/")
    record = logging.makeLogRecord({"msg": "%s: %s", "args": ("Server Error", request.path), "request": request})
    assert ValuelessFormatter().format(record).endswith("Server Error: /welcome/<token>/")
