import csv
import io
import json

import pytest
from python_calamine import load_workbook

from access.models import AuditEntry
from handoff.portfolio import exports
from tests.facts import describe, say


@pytest.fixture
def export(signed_in, auditor):
    describe("account:a", name="=Acme", arr="EUR 1200.5", renewal_date="2031-03-01", observed_at="2025-01-01")
    describe("account:b", name="Brio", arr="10", seats="3")
    describe("account:b", "billing", arr="20", seats="4")
    return lambda path="/accounts/", **query: signed_in(auditor).get(path, query).getvalue()


def test_a_contest_is_never_one_value(export):
    acme, brio = json.loads(export(format="json"))
    assert (acme["ARR"], acme["Currency"], acme["Renewal date"], acme["Contested"]) == (
        "1200.5",
        "EUR",
        "2031-03-01",
        None,
    )
    assert (brio["ARR"], brio["Currency"], brio["Contested"]) == ("$10 or $20", None, "ARR, Seats")


def test_follows_the_list_and_keeps_formulas_as_text(export, monkeypatch):
    monkeypatch.setattr(exports, "_ROWS_A_READ", 1)
    rows = csv.DictReader(io.StringIO(export(format="csv", sort="-name").decode("utf-8-sig")))
    assert [row["Name"] for row in rows] == ["Brio", "'=Acme"]
    sheet = load_workbook(io.BytesIO(export(format="xlsx", at="2025-02-01"))).get_sheet_by_index(
        0, load_merged_cells=False
    )
    assert [row[1:4] for row in sheet.to_python()[1:]] == [["=Acme", "", 1200.5]]


def test_people_name_their_employer(export):
    describe("person:ana", name="Ana", works_at="account:b", email=["a@x.example", "b@x.example"])
    [ana] = json.loads(export("/people/", format="json"))
    assert (ana["Works at"], ana["E-mail"]) == ("Brio", "a@x.example, b@x.example")


def test_is_audited_with_a_known_time_that_gives_the_same_file_later(export, auditor):
    first = export(format="csv")
    entry = AuditEntry.objects.get(action="export.downloaded")
    assert (entry.by, entry.ids["rows"], entry.ids["accounts"], entry.ids["csv"]) == (auditor, 2, True, True)
    say("account:a", "plan", "Pro", valid_from="2025-01-01")
    assert export(format="csv", known_at=entry.ids["known_at"]) == first != export(format="csv")
