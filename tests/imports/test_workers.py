"""Imports under a real worker, which is killed."""

import os
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from claims.models import Claim
from imports import tasks
from imports.models import Draft, Import, ImportBatch
from imports.sweep import delete_abandoned
from imports.working import MOST_ATTEMPTS, runnable
from tests.imports.clicking import stored_files, worked
from tests.support.waiting import wait_for

ROWS = 25_000


def test_the_sweep_finishes_what_a_killed_worker_dropped(wizard, worker):
    wizard.upload("Id,Plan,Seats\n" + "".join(f"a{n},Plan {n % 7},{n}\n" for n in range(ROWS))).previewed()
    assert "<progress" in wizard.text
    wait_for(lambda: wizard.draft.preview)
    assert wizard.counts["added"] == 2 * ROWS
    wizard.step("preview").send()
    wait_for(ImportBatch.objects.exists)
    worker.kill()
    run = Import.objects.get()
    assert run.state == "running" and Claim.objects.count() < 2 * ROWS

    wait_for(worker.revive)
    tasks.sweep.delay()
    tasks.sweep.delay()
    wait_for(lambda: Import.objects.filter(state="done", file="").exists())
    run.refresh_from_db()
    assert (run.counts["added"], Claim.objects.count(), run.attempts, stored_files()) == (2 * ROWS, 2 * ROWS, 2, [])


def test_an_import_from_the_command_line_is_left_to_it(load):
    load("Id,Plan,Seats", "acme,Pro,5")
    Import.objects.update(state="running")
    assert not runnable().exists()


def test_an_import_that_keeps_killing_its_worker_is_given_up(wizard):
    wizard.upload("Id,Plan\nacme,Pro\n").previewed().send()
    Import.objects.update(state="running", attempts=MOST_ATTEMPTS)
    assert worked(Import.objects.get()).state == "failed" and stored_files() == []


def test_a_preview_that_never_finishes_is_given_up(wizard):
    draft = wizard.upload("Id,Plan\nacme,Pro\n").previewed().draft
    Draft.objects.update(preview=None, preview_asked_at=timezone.now() - timedelta(hours=2))
    tasks.preview_draft(draft.id)
    assert "did not finish" in wizard.step("preview").text


def test_a_file_that_nothing_points_to_is_deleted_after_a_while(db):
    old, _ = (default_storage.save(f"imports/{name}", ContentFile("Id\n")) for name in ("old", "new"))
    os.utime(default_storage.path(old), (0, 0))
    delete_abandoned()
    assert stored_files() == ["new"]
