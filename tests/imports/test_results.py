"""An import's page, the sources pages, and mappings on the command line."""

import csv
import json
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from access.models import AuditEntry
from claims.models import Source
from gate.errors import Refused
from imports.models import Import, SavedMapping
from imports.sources.overview import health_of
from tests.erasing import approved, erase
from tests.facts import ACME, decide, describe, say, values
from tests.imports.clicking import SAMPLES, worked
from tests.imports.importing import ACCOUNTS


def rows_of(response):
    return list(csv.reader(StringIO(response.getvalue().decode("utf-8-sig"))))


def command(*arguments):
    call_command(*arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_bad_rows_download_with_their_cells_as_text(wizard):
    run = wizard.upload("Id,Plan,Seats\nacme,Pro,5\nzenith,Pro,=1+1\n").imported()
    assert "<mark>=1+1</mark>" in wizard.open(f"/sources/imports/{run.id}/").text
    header, row = rows_of(wizard.client.get(f"/sources/imports/{run.id}/bad-rows/"))
    assert dict(zip(header, row, strict=True)).items() >= {"Row": "3", "Column": "Seats", "Seats": "'=1+1"}.items()
    assert AuditEntry.objects.latest("position").action == "import.bad_rows_exported"


def test_undoing_brings_the_earlier_values_back(wizard, admin):
    wizard.upload("Id,Plan\nacme,Pro\n").imported(taken="earlier", day="2025-01-01")
    run = wizard.upload("Id,Plan\nacme,Team\n").imported()
    assert wizard.client.post(f"/sources/imports/{run.id}/undo/").status_code == 302
    assert wizard.client.post(f"/sources/imports/{run.id}/undo/").status_code == 409
    assert (worked(run).state, run.undone_by, values(ACME, "plan")) == ("undone", admin, ["Pro"])


def test_the_fix_list_has_what_is_resent_until_the_suppression_is_lifted(load, signed_in, agent):
    load("Id,Plan,Seats", "acme,Pro,5", on="2025-01-01")
    decide("suppress", ACME, "plan", "Pro", by=agent, reason="They never upgraded")
    for day in ("2025-01-02", "2025-01-03"):
        load("Id,Plan,Seats", "acme,Pro,5", on=day)
    client, source = signed_in(agent), Source.objects.get()
    [_, row] = rows_of(client.get(f"/sources/{source.id}/fix-list/"))
    assert row[1:5] + row[6:] == [ACME, "Plan", "Pro", "2", "Dana Whitlock", "They never upgraded"]
    assert "They never upgraded" in client.get(f"/sources/{source.id}/").text
    decide("unsuppress", ACME, "plan", "Pro", by=agent)
    assert len(rows_of(client.get(f"/sources/{source.id}/fix-list/"))) == 1


def test_the_fix_list_leaves_out_a_blocked_person(db, agent, officer):
    describe("person:ana", name="Ana Silva", title="Intern")
    say(ACME, "champion", "person:ana")
    for fact in (("person:ana", "title", "Intern"), (ACME, "champion", "person:ana")):
        decide("suppress", *fact, by=agent)
        say(*fact)
    source = [Source.objects.get().id]
    assert health_of(source)[0].resent == 2
    approved("person:ana", officer)
    assert health_of(source)[0].resent == 0


def test_refusals_of_erased_people_are_counted_by_source(load, officer):
    describe("person:ana", name="Ana Silva", email="ana@acme.example")
    erase("person:ana", officer)
    report = load("subject,predicate,value", "person:new,email,ANA@acme.example", mapping=None)
    assert health_of([Source.objects.get().id])[0].refused == report.counts["tombstoned"] == 1


@pytest.mark.parametrize(
    ("days_ago", "is_stale"),
    [([3, 2, 1], False), ([5, 4, 3], True), ([24, 17, 10], False), ([20], False), ([40], True)],
)
def test_a_source_is_stale_by_its_own_rhythm(load, days_ago, is_stale):
    for days in days_ago:
        load("Id,Plan,Seats", "acme,Pro,5", on=timezone.now() - timedelta(days=days))
    assert health_of([Source.objects.get().id])[0].is_stale == is_stale


def test_queries_do_not_grow_with_sources_or_imports(load, signed_in, auditor):
    client = signed_in(auditor)

    def queries():
        with CaptureQueriesContext(connection) as made:
            for path in ("/sources/", f"/sources/{Source.objects.get(name='crm').id}/"):
                assert client.get(path).status_code == 200
        return len(made)

    load("Id,Plan,Seats", "acme,Pro,5")
    queries()
    few = queries()
    for source in ("crm", "crm", "billing", "support"):
        load("Id,Plan,Seats", "acme,Pro,5", source=source)
    assert queries() == few


def test_the_command_uses_the_wizards_mapping_and_stops_at_a_vanished_column(wizard, tmp_path):
    wizard.upload("Id,Name,Plan,Seats\nacme,Acme,Pro,5\n").imported()
    file = tmp_path / "next.csv"
    file.write_text("Seats,Plan,Name,Id,Extra\n6,Pro,Acme,acme,x\n")
    assert json.loads(command("import", file, "--source=crm", "--json"))["changed"] == 1
    file.write_text("Id,Name,Seats\nacme,Acme,5\n")
    with pytest.raises(Refused, match='no column "Plan"'):
        command("import", file, "--source=crm")
    file.write_text("subject,predicate,value\naccount:acme,health,Good\n")
    assert json.loads(command("import", file, "--source=crm", "--json"))["added"] == 1


def test_another_table_with_the_mapped_columns_is_not_mistaken_for_it(wizard, tmp_path):
    wizard.upload("Id,Name,Founded,Region\nacme,Acme,1990,North\n").imported()
    (tmp_path / "contacts.csv").write_text("Id,Name,Email,Title\n1,Ana,ana@acme.example,Boss\n")
    with pytest.raises(Refused, match="Without a mapping"):
        command("import", tmp_path / "contacts.csv", "--source=crm")


def test_a_mapping_is_saved_from_the_command_downloaded_and_deleted(wizard, tmp_path):
    file, toml = tmp_path / "export.csv", tmp_path / "m.toml"
    file.write_text("Id,Plan,Seats\nacme,Pro,5\n")
    toml.write_text(ACCOUNTS)
    for _ in range(2):
        command("import", file, "--source=crm", "--mapping", toml, "--save-mapping")
    assert wizard.upload(file).mapping.columns == {"Plan": "plan", "Seats": "seats"} and "was saved" in wizard.text
    path = f"/sources/mappings/{SavedMapping.objects.get().id}/"
    toml.write_bytes(wizard.client.get(path).content)
    assert json.loads(command("import", file, "--source=other", "--mapping", toml, "--json"))["added"] == 2
    wizard.client.post(f"{path}delete/")
    assert not SavedMapping.objects.exists()


def test_a_proposed_mapping_can_be_passed_to_the_import(db, tmp_path):
    sample = SAMPLES / "stripe-subscriptions.csv"
    (tmp_path / "m.toml").write_text(command("propose-mapping", sample))
    command("import", sample, "--source=Stripe", "--mapping", tmp_path / "m.toml")
    assert Import.objects.get().counts["contested"] == 0 and values("account:cus_Lark01", "plan") == ["Enterprise"]
