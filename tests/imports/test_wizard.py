from datetime import timedelta

import pytest
from django.core.files.storage import InMemoryStorage
from django.utils import timezone

from claims.models import Claim, Predicate, Source
from imports.mapping import Filter, Rollup, propose_mapping
from imports.models import Draft, Import, SavedMapping
from imports.saved import field_types
from imports.sweep import delete_abandoned
from imports.tables import open_table
from tests.facts import ACME, decide, values
from tests.imports.clicking import SAMPLES, Wizard, stored_files, worked

ACCOUNTS = "Id,Name,Plan,Seats\nacme,Acme,Pro,5\nzenith,Zenith,Basic,2\n"


def test_an_export_becomes_facts_and_its_file_is_deleted(wizard):
    wizard.upload(SAMPLES / "salesforce-report.csv", source="")
    assert "Salesforce accounts" in wizard.text and "Larkspur Tools · Fennel &amp; Rye" in wizard.text
    promised = wizard.previewed().counts
    assert not Claim.objects.exists() and not Source.objects.exists()
    wizard.send()
    run = worked(Import.objects.get())
    assert (run.state, run.source.name, run.counts) == ("done", "Salesforce", promised)
    assert values("account:001x0000002aBcDAAU", "plan") == ["Enterprise"]
    assert stored_files() == [] and not Draft.objects.exists()


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_the_editor_keeps_a_mapping_that_is_left_alone(wizard, sample):
    proposed = propose_mapping(open_table(sample), field_types()).mapping
    assert wizard.upload(sample).send(action="columns").mapping == proposed
    assert wizard.draft.revision == 1
    run = wizard.imported(date_order="month-first")
    assert (run.state, run.counts["problems"]) == ("done", 0) and run.counts["added"]


def test_last_years_export_is_asked_for_its_date_and_todays_values_stay(wizard):
    wizard.upload(ACCOUNTS).imported()
    wizard.upload(ACCOUNTS.replace("Pro", "Trial")).send(action="details").send()
    assert "This field is required" in wizard.text and wizard.draft.observed_at is None
    assert "Give the day" in wizard.send(taken="earlier").text
    assert "in the future" in wizard.send(taken="earlier", day="2999-01-01").text
    assert "newer values stay" in wizard.send(taken="earlier", day="2025-03-01").text
    wizard.send()
    worked(Import.objects.latest("id"))
    assert (values(ACME, "plan"), values(ACME, "plan", at="2025-06-01")) == (["Pro"], ["Trial"])


def test_a_date_in_the_files_name_is_offered(wizard):
    wizard.upload(ACCOUNTS, name="accounts-2025-03-01.csv").send(action="details").send()
    assert wizard.draft.observed_at.isoformat() == "2025-03-01T00:00:00+00:00"


def test_doubtful_spellings_are_asked_and_the_answers_saved(wizard):
    export = "Id;Renewal date;ARR\nacme;01/02/2026;1.200\n"
    wizard.upload(export).send(action="details")
    assert "day or the month first" in wizard.text and "a point or a comma" in wizard.text
    assert wizard.send(taken="now").path.endswith("/details/")
    wizard.send(date_order="day-first", decimal=",").send()
    worked(Import.objects.get())
    assert values(ACME, "renewal_date") == ["2026-02-01"] and "1200" in str(values(ACME, "arr"))
    assert wizard.upload(export).previewed().counts["confirmed"] == 2


def test_the_same_key_twice_is_flagged_on_both_rows_and_the_counts_add_up(wizard):
    counts = wizard.upload(ACCOUNTS + "acme,Acme,Team,5\n,Nobody,Pro,1\nbad,Bad,Pro,many\n").previewed().counts
    assert [(row, column) for row, column, *_ in wizard.draft.preview["problems"]] == [
        (2, "Plan"),
        (4, "Plan"),
        (5, "Id"),
        (6, "Seats"),
    ]
    assert (counts["rows"], counts["rows_read"], counts["rows_refused"], counts["contested"]) == (5, 4, 1, 1)
    assert "<mark>many</mark>" in wizard.text


def test_the_preview_counts_what_is_suppressed(wizard, agent):
    wizard.upload(ACCOUNTS).imported()
    decide("suppress", ACME, "plan", "Pro", by=agent)
    counts = wizard.upload(ACCOUNTS.replace("Basic", "Team")).previewed().counts
    assert (counts["suppressed"], counts["changed"], counts["confirmed"]) == (1, 1, 4)


def test_columns_go_to_fields_new_fields_and_the_persons_account(wizard):
    wizard.upload("Nr,Given,Family,Mail,Firm Nr,Firm,Spend,Desk\n7,Ana,Li,ana@acme.example,12,Acme,100,4\n")
    wizard.client.post(f"/imports/new/{wizard.draft.id}/restart/", {"kind": "person"})
    menus = {
        "Import Nr as": "",
        "Import Given as": "joined:name",
        "Import Family as": "joined:name",
        "Import Mail as": "own:email",
        "Match by Mail": "own:email",
        "Import Firm as": "account:name",
        "Import Spend as": "account:arr:monthly",
        "Import Desk as": "new:number",
    }
    assert "choose the column with its id" in wizard.step("columns").send(menus, key="0").text
    wizard.send(account_key="4", prefix="erp", action="columns")
    assert wizard.mapping.match == {"Mail": "email"}
    wizard.imported()
    assert [values("person:erp:7", field) for field in ("name", "works_at")] == [["Ana Li"], ["account:erp:12"]]
    assert Predicate.objects.get(name="desk").type == "number" and "1200" in str(values("account:erp:12", "arr"))


def test_filters_and_totals_are_edited_in_the_form(wizard):
    wizard.upload("Id,Status,Seats\nacme,on,5\nacme,on,7\nacme,off,90\nacme,,3\n")
    total = {"rollup0-predicate": "seats", "rollup0-take": "sum"}
    assert "Choose the column." in wizard.send({"Import Seats as": ""}, **total).text
    test = {"filter0-column": "1", "filter0-way": "without", "filter0-values": "off\r\n(blank)"}
    wizard.send(**test, **{"rollup0-column": "2"}, action="columns")
    assert wizard.mapping.filters == (Filter(column="Status", without=("off", "")),)
    assert wizard.mapping.rollups == (Rollup(predicate="seats", take="sum", column="Seats"),)
    assert wizard.imported().counts["contested"] == 0 and str(values(ACME, "seats")[0]) == "12"


def test_toml_is_checked_against_the_file_and_survives_the_form(wizard):
    toml = 'kind = "account"\nkey = "Id"\nzone = "Asia/Tokyo"\n[columns]\nTier = "plan"\n'
    assert "has no column &quot;Tier&quot;" in wizard.upload(ACCOUNTS).step("toml").send(toml=toml).text
    written = wizard.send(toml=toml + '[aliases]\nTier = ["Plan"]\n').mapping
    assert wizard.send(action="columns").mapping == written and written.zone == "Asia/Tokyo"


def test_a_saved_mapping_is_offered_and_a_vanished_column_is_named(wizard):
    wizard.upload(ACCOUNTS).imported({"Import Seats as": ""}, whole="all")
    assert "Seats" not in wizard.upload(ACCOUNTS, source="crm").mapping.columns and wizard.mapping.snapshot
    assert "“Plan”, which this file does not have" in wizard.upload(ACCOUNTS.replace("Plan", "Level")).text
    assert wizard.step("details").path.endswith("/columns/")
    assert wizard.imported({"Import Level as": "own:plan"}).counts["ended"] == 0
    assert SavedMapping.objects.count() == 2


def test_the_source_is_asked_for_once_and_then_known_by_its_columns(wizard):
    assert wizard.upload(ACCOUNTS, source="").previewed().path.endswith("/details/")
    wizard.send(source="Our sheet").send()
    assert worked(Import.objects.get()).source.name == "Our sheet"
    assert wizard.upload(ACCOUNTS, source="").draft.source == "Our sheet" and "was saved" in wizard.text


def test_owners_are_matched_to_users_once(wizard, agent):
    export = "Id,Owner\nacme,D. Whitlock\nzenith,Someone Else\nthird,Dana Whitlock\n"
    wizard.upload(export).send(action="details")
    assert 'name="owner1"' in wizard.text and 'name="owner2"' not in wizard.text
    wizard.send(taken="now", owner0=agent.pk).send()
    worked(Import.objects.get())
    assert (values(ACME, "owner"), values("account:zenith", "owner")) == (["Dana Whitlock"], ["Someone Else"])
    assert "D. Whitlock" not in wizard.upload(export).send(action="details").text


def test_owners_on_filtered_rows_are_not_asked_about(wizard):
    wizard.upload(SAMPLES / "salesforce-history.csv").send(action="details")
    assert "Mia Novak" in wizard.text and "005x" not in wizard.text


def test_an_agent_prepares_new_fields_and_an_admin_starts_the_import(wizard, signed_in, agent, second_agent, admin):
    theirs = Wizard(signed_in(agent)).upload("Id,Plan,Region\nacme,Pro,North\n").send(action="all").previewed()
    path = theirs.path
    assert "Ask an admin to start it" in theirs.text
    assert theirs.send(revision=theirs.draft.revision).status == 403
    assert Wizard(signed_in(second_agent)).open(path).status == 404
    theirs.client.post(path.replace("preview", "ask"))
    wizard.open(admin.notices.get().url).send()
    assert worked(Import.objects.get()).by == admin and values(ACME, "region") == ["North"]


def test_a_preview_that_is_out_of_date_starts_nothing(wizard):
    seen = wizard.upload(ACCOUNTS).previewed().draft.revision
    wizard.step("columns").previewed({"Import Plan as": ""})
    assert wizard.send(revision=seen).status == 409 and not Import.objects.exists()


def test_going_ahead_after_the_warning_confirms_the_endings(wizard):
    rows = [f"a{number},Pro\n" for number in range(60)]
    wizard.upload("Id,Plan\n" + "".join(rows)).imported(whole="all")
    assert "would end 40 of the 60 facts" in wizard.upload("Id,Plan\n" + "".join(rows[:20])).previewed().text
    wizard.send()
    assert worked(Import.objects.latest("id")).counts["ended"] == 40


@pytest.mark.parametrize(
    ("content", "source", "cause"),
    [
        ("", "CRM", "is empty"),
        (b"%PDF-1.7", "CRM", "is not a table"),
        (b"PK\x03\x04junk", "CRM", "not an xlsx workbook"),
        ("Id,Plan\n" + "a,b\n" * 300_000, "CRM", "over 1 MB"),
        (ACCOUNTS, "\x07", "printable characters"),
    ],
    ids=["empty", "pdf", "zip", "large", "source"],
)
def test_a_refused_upload_is_not_stored(wizard, settings, content, source, cause):
    settings.IMPORT_LIMIT_MB = 1
    assert cause in wizard.upload(content, source=source).text
    assert stored_files() == [] and not Draft.objects.exists()


def test_a_nul_in_a_columns_name_is_refused_by_its_cause(wizard):
    assert "NUL character" in wizard.upload('[{"id": "a", "se\\u0000ats": "q"}]').send(action="details").text


def test_cancelled_and_abandoned_uploads_are_deleted(wizard):
    wizard.client.post(f"/imports/new/{wizard.upload(ACCOUNTS).draft.id}/cancel/")
    assert stored_files() == []
    old, fresh = wizard.upload(ACCOUNTS).draft, wizard.upload(ACCOUNTS).draft
    Draft.objects.filter(id=old.id).update(created_at=timezone.now() - timedelta(hours=25))
    delete_abandoned()
    assert [f"imports/{name}" for name in stored_files()] == [fresh.file.name] == [Draft.objects.get().file.name]


def test_storage_without_paths_leaves_no_copy(wizard, settings, tmp_path, monkeypatch):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": f"{InMemoryStorage.__module__}.InMemoryStorage"}}
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert wizard.upload(ACCOUNTS).imported().counts["added"] == 6
    assert stored_files() == [] and list(tmp_path.iterdir()) == []


def test_subscriptions_and_tickets_of_one_customer_give_one_account_and_no_contest(wizard):
    wizard.upload(SAMPLES / "stripe-subscriptions.csv", source="").imported()
    tickets = "".join(f"{n},help{n}@larkspur.example,Larkspur,open\n" for n in range(40))
    run = wizard.upload("Id,Requester email,Organization,Status\n" + tickets, source="").imported()
    assert (run.source.name, run.counts["contested"], run.counts["subjects_matched"]) == ("Zendesk", 0, 1)
    assert [len(values("account:cus_Lark01", field)) for field in ("arr", "open_tickets")] == [1, 1]
    assert str(values("account:cus_Lark01", "open_tickets")[0]) == "40"
