"""Public exports through the browser and the command line, against what Python's csv module reads in them."""

import csv
import json
import tarfile
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from claims.models import Claim, Subject
from claims.sources import source_named
from imports.mapping import read_mapping
from imports.models import Import, Sync
from imports.syncs import places
from imports.working import advance
from tests.facts import values
from tests.imports.clicking import upload_in_browser, worked

DATA = Path(__file__).parents[3] / "shared" / "data"
SP500 = DATA / "sp500-snapshots"
pytestmark = pytest.mark.skipif(not DATA.exists(), reason="the public data is not beside the checkout")


def rows_in(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def said(run, predicate):
    claims = Claim.objects.filter(import_id=run.id, predicate__name=predicate).exclude(value=None)
    return {key.rpartition(":")[2]: value for key, value in claims.values_list("subject__key", "value")}


@pytest.fixture
def imported(browse, admin):
    """Imports in the browser. The command line, with the mapping that this saved, must then find nothing new."""

    def run(file, *, every_column=False, full=False, taken=None):
        page = browse(admin, "/imports/new/")
        upload_in_browser(page, file)
        if every_column:
            with page.expect_navigation():
                page.get_by_role("button", name="Make new fields of the rest").click()
        page.get_by_role("button", name="Continue").click()
        if taken:
            page.get_by_label("Earlier").check()
            page.get_by_label("Day").fill(taken)
        if full:
            page.get_by_label("Every record").check()
        page.get_by_role("button", name="Preview").click()
        page.get_by_role("button", name="Import").and_(page.locator(".primary")).click()
        page.wait_for_url("**/sources/imports/*/")
        page.goto("about:blank")
        done = worked(Import.objects.latest("id"))
        assert (done.state, done.counts["rows"], done.counts["problems"]) == ("done", len(rows_in(file)), 0)

        when = ["--observed-at", taken] if taken else []
        call_command("import", file, "--source=CRM", *when, "--json", stdout=(output := StringIO()))
        again = json.loads(output.getvalue())
        assert (again["added"], again["rejected"], again["rows_read"]) == (0, [], done.counts["rows_read"])
        return done

    return run


def test_salesforce_accounts_and_opportunities(imported):
    file = DATA / "salesforce-dataloader" / "accountData.scrubbed.csv"
    accounts = imported(file, every_column=True, taken="2006-06-01")
    for header, predicate in (("NAME", "name"), ("INDUSTRY", "industry"), ("BILLINGCITY", "billingcity")):
        assert said(accounts, predicate) == {row["ID"]: row[header].strip() for row in rows_in(file) if row[header]}

    deals = imported(file := file.with_name("opportunityData.csv"), taken="2006-06-01")
    won = Counter()
    for row in rows_in(file):
        won[row["ACCOUNTID"]] += Decimal(row["AMOUNT"] or 0) * (row["ISWON"] == "true")
    found = {key: values(f"account:{key}", "won_amount")[0] for key in won}
    assert {key: Decimal(money.replace("USD", "")) for key, money in found.items()} == won
    assert accounts.counts["contested"] == deals.counts["contested"] == 0


def test_hubspot_history(imported):
    history = imported(file := DATA / "hubspot-fivetran" / "company_property_history_data.csv")
    fields = read_mapping(history.mapping).fields
    for row in rows_in(file):
        key, at = f"account:hubspot:{row['company_id']}", row["timestamp"].replace(" ", "T") + "Z"
        assert values(key, fields[row["name"]], at=at) == list(filter(None, [row["value"]]))


def test_two_full_exports_of_the_sp500(imported):
    first, last = SP500 / "first-2023-04-13.csv", SP500 / "last-2026-08-08.csv"
    imported(first, every_column=True, full=True, taken="2023-04-13")
    imported(last, taken="2026-08-08")
    then, now = ({row["Symbol"]: [row["GICS Sector"]] for row in rows_in(file)} for file in (first, last))
    assert Subject.objects.count() == len(then | now)
    for symbol in then | now:
        assert values(f"account:{symbol}", "industry", at="2024-01-01") == then.get(symbol, [])
        assert values(f"account:{symbol}", "industry", at="2026-08-09") == now.get(symbol, [])


def test_a_folder_of_snapshots_stops_only_at_the_renamed_column(wizard, tmp_path, settings, monkeypatch):
    with tarfile.open(SP500 / "snapshots.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    files = sorted(tmp_path.glob("snapshots/2024-1*.csv"))
    wizard.upload(files[0]).send(action="all").imported(taken="earlier", whole="all")
    settings.SYNC_FOLDERS = [str(tmp_path)]
    monkeypatch.setattr(places, "QUIET_PERIOD", timedelta(0))
    sync = Sync.objects.create(
        source=source_named("CRM"), kind="folder", location=tmp_path / "snapshots", pattern="2024-1*"
    )
    advance(source_id=sync.source_id)
    runs = Import.objects.filter(attended=False).order_by("id")
    assert [run.name for run in runs] == [file.name for file in files]
    assert [(run.name, run.state) for run in runs.exclude(state="done")] == [("2024-12-08.csv", "failed")]
    for row in rows_in(files[-1]):
        assert values(f"account:{row['Symbol']}", "headquarters_location") == [row["Headquarters Location"]]
