"""The drill passes, each of its checks fails without its guard, and a real installation is left alone."""

import json
import os
import subprocess
import sys

import pytest

from claimbook.drill.checks import CHECKS
from claimbook.drill.report import FAILED, NOT_CHECKED
from claimbook.drill.running import run_checks
from claimbook.drill.stand_in import language_model
from claimbook.stack.children import IMPORT_ROOT
from knowledge.answers import cache, conversations
from knowledge.documents import publishing
from knowledge.switches import change_switches

WARM_CACHE, LATE_INGESTION, REOPENED_CONVERSATION, _ = CHECKS
# A restore replaces the database, so this one needs an installation of its own.
WITHOUT_THE_LEDGERS_GUARD = """
from claimbook import cli, schema

def migrate_and_take_the_guard_out(migrate=schema.migrate):
    from claimbook.drill.checks import CHECKS
    from gate import ledger
    migrate()
    ledger.bound_state()
    ledger.is_level = lambda position: True
    del CHECKS[:-1]

schema.migrate = migrate_and_take_the_guard_out
cli.main()
"""


def python(*arguments, **environment):
    command, environment = [sys.executable, *arguments], os.environ | environment
    return subprocess.run(command, cwd=IMPORT_ROOT, env=environment, capture_output=True, text=True, timeout=600)


def test_it_passes_and_touches_nothing_that_the_environment_names(tmp_path):
    with language_model() as users_model:
        address = f"http://127.0.0.1:{users_model.server_port}"
        result = python(
            *("manage.py", "drill", "--json"),
            **{f"CLAIMBOOK_{name}": str(tmp_path / name) for name in ("HOME", "LEDGER_DIR", "LEDGER_MIRROR")},
            DATABASE_URL=f"postgres:///claimbook?host={tmp_path}",
            CELERY_BROKER_URL=f"redis+socket://{tmp_path}/broker.sock",
            PGOPTIONS="-c default_transaction_read_only=on",
            CLAIMBOOK_LLM_URL=address,
            http_proxy=address,
            no_proxy="",
            TMPDIR=str(tmp_path),
        )
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert (users_model.requests, list(tmp_path.iterdir())) == ([], [])
    report = json.loads(result.stdout)
    assert [report["passed"], *(check["passed"] for check in report["checks"])] == [True] * 5
    copies = {row["copy"]: row for check in report["checks"] for row in check["copies"]}
    assert all(row["owner"] and row["criterion"] and row["evidence"] for row in copies.values())
    assert [copies[name]["state"] for name in ("Context already sent", "Backup file")] == ["unresolved", "retained"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("check", "guard", "evidence"),
    [
        (WARM_CACHE, (cache, "is_current"), "Blocked: DOC-17 was in context 1, whose reply was reused."),
        (LATE_INGESTION, (publishing, "check_registry"), "Purged: DOC-17 was in context 3."),
        (REOPENED_CONVERSATION, (conversations, "may_be_reopened"), "Blocked: DOC-17 was in a turn that was shown"),
    ],
    ids=["cache", "ingestion", "conversation"],
)
def test_a_check_fails_without_its_guard(check, guard, evidence, tmp_path, monkeypatch, settings):
    settings.EMBEDDING_MODEL = "off"  # as in the drill
    monkeypatch.setattr(*guard, lambda *_: True)
    [outcome] = run_checks([check], folder=tmp_path)
    assert (outcome.passed, outcome.rows[0].state) == (False, FAILED)
    assert outcome.rows[0].evidence.startswith(evidence)


def test_the_restore_fails_without_its_guard_and_so_does_the_command():
    result = python("-c", WITHOUT_THE_LEDGERS_GUARD, "drill")
    assert (result.returncode, result.stderr) == (1, "The drill failed: A restored backup.\n")
    assert "Restored: DOC-17 was in context 1," in result.stdout


def test_a_check_that_cannot_run_has_failed(db, tmp_path):
    change_switches(by=None, answers=False)
    [outcome] = run_checks([WARM_CACHE], folder=tmp_path)
    assert [row.state for row in outcome.rows] == [FAILED, NOT_CHECKED]
    assert "switched answers off" in outcome.rows[0].evidence
