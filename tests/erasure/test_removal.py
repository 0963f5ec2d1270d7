"""Removing one value, or one import, that should never have been stored."""

import pytest
from django.core.management import call_command
from django.db import IntegrityError, transaction
from django.utils import timezone

from claims.built_in import BuiltIn
from claims.models import Claim, Subject
from claims.sources import source_named
from erasure.approval import approve
from erasure.requests import file_removal, file_value_removal
from gate.database import fetch
from gate.errors import Conflict, NotFound
from imports.models import Import, ImportProblem
from tests.erasing import failures, finished, purged, tables_holding, verified
from tests.facts import ACME, assert_beliefs_are_fresh, decide, say, values


def as_import(number, *claims):
    """Store claims as an import does."""
    done = {"source": source_named("crm"), "observed_at": timezone.now(), "state": Import.State.DONE}
    Import.objects.create(id=number, **done)
    before = list(Claim.objects.values_list("id", flat=True))
    for claim in claims:
        say(*claim, valid_from="2025-01-01")
    fetch("SET LOCAL claimbook.erasing = 'on'")
    Claim.objects.exclude(id__in=before).update(import_id=number)
    fetch("SET LOCAL claimbook.erasing = 'off'")


def test_one_value_goes_at_every_known_time_and_stays_out(ana, agent, officer):
    known_at = say(ACME, "note", "Password is Hunter2")["recorded_at"]
    say(ACME, "note", "Likes tea")
    decide("end", ACME, "note", "Password is Hunter2", at="2090-01-01", reason="hunter2 will be rotated")
    request = file_value_removal(by=agent, subject=ACME, predicate_id=BuiltIn.NOTE, fact="password is hunter2")
    request = approve(request_id=request.id, by=officer)
    assert (values(ACME, "note"), values(ACME, "note", known_at=known_at)) == (["Likes tea"], [])

    finished(request)
    assert tables_holding("hunter2") == set()
    assert say(ACME, "note", "password is HUNTER2")["tombstoned"] == 1
    assert values(ACME, "note") == ["Likes tea"]
    assert_beliefs_are_fresh()
    with pytest.raises(IntegrityError, match="only an erasure"), transaction.atomic():
        Claim.objects.all().delete()


def test_an_import_goes_and_what_it_replaced_comes_back(ana, agent, officer):
    say(ACME, "health", "Good", valid_from="2024-01-01")
    as_import(7, (ACME, "health", "Zzyzx"), ("person:stray", "name", "Stray Zzyzx"), (ACME, "plan", "Pro", "other"))
    decide("end", ACME, "health", "Zzyzx", at="2090-01-01")
    request = approve(request_id=file_removal(by=agent, kind="import", thing_id=7).id, by=officer)
    assert (values(ACME, "health"), values(ACME, "plan")) == ([], ["Pro"])

    finished(request)
    assert (values(ACME, "health"), values(ACME, "plan")) == (["Good"], ["Pro"])
    assert tables_holding("zzyzx") == set()
    assert not Subject.objects.filter(key="person:stray").exists()
    assert_beliefs_are_fresh()
    assert say(ACME, "health", "Zzyzx")["added"] == 1


def test_what_is_not_stored_cannot_be_removed(ana, agent):
    with pytest.raises(NotFound):
        file_removal(by=agent, kind="import", thing_id=8)
    with pytest.raises(NotFound):
        file_value_removal(by=agent, subject=ACME, predicate_id=BuiltIn.PLAN, fact="basic")


def test_a_real_import_takes_its_rejected_rows_along_and_one_left_withholds_the_receipt(db, agent, officer, tmp_path):
    file = tmp_path / "claims.csv"
    file.write_text("subject,predicate,value\nperson:stray,name,Zzyzx\nperson:stray,seats,Zzyzx\n")
    call_command("import", file, source="crm")
    problem = ImportProblem.objects.get()
    request = file_removal(by=agent, kind="import", thing_id=problem.run_id)
    request = purged(approve(request_id=request.id, by=officer))
    problem.save(force_insert=True)
    assert failures(verified(request)).keys() == {"thing:import"}
    finished(request)
    assert tables_holding("zzyzx", "person:stray") == set()


def test_an_import_that_stored_only_rejected_rows_can_be_removed_once_it_has_finished(db, agent, officer):
    as_import(7)
    ImportProblem.objects.create(run_id=7, row=2, cause="Not a number.", cells={"Seats": "Zzyzx"})
    request = file_removal(by=agent, kind="import", thing_id=7)
    Import.objects.update(state=Import.State.RUNNING)
    with pytest.raises(Conflict, match="still under way"):
        approve(request_id=request.id, by=officer)
    Import.objects.update(state=Import.State.DONE)
    finished(approve(request_id=request.id, by=officer))
    assert tables_holding("zzyzx") == set()
