import os
from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from access.installation import change_installation
from claims.models import Source
from imports.dating import export_time, time_in_name
from imports.models import Import, Sync
from imports.sweep import delete_abandoned
from imports.syncs import places
from imports.syncs.taking import next_check
from imports.working import advance
from tests.erasing import tables_holding
from tests.facts import ACME, history_size, values, when
from tests.imports.clicking import stored_files, worked
from tests.support.s3 import ACCESS_KEY, SECRET_KEY


def export(plan, others=9):
    return f"Id,Plan\nacme,{plan}\n" + "".join(f"other{number},Basic\n" for number in range(others))


@pytest.fixture
def source(wizard):
    return wizard.upload(export("Trial")).imported(taken="earlier", day="2025-01-01", whole="all").source


@pytest.fixture
def root(tmp_path, settings):
    (folder := tmp_path / "exports").mkdir()
    settings.SYNC_FOLDERS = [str(folder)]
    return folder


@pytest.fixture
def folder(wizard, source, root, monkeypatch):
    monkeypatch.setattr(places, "QUIET_PERIOD", timedelta(0))
    assert "is saved" in wizard.open(f"/sources/{source.id}/syncs/folder/").send(location=str(root)).text
    return root


def check():
    """Let the schedule come round, and list what has been picked up so far."""
    Sync.objects.update(due_at=timezone.now())
    advance(source_id=Sync.objects.get().source_id)
    return list(Import.objects.filter(attended=False).order_by("id").values_list("name", "state"))


def test_files_are_taken_once_in_the_order_of_their_dates(folder):
    (folder / "a-2025-03-01.csv").write_text(export("Team"))
    (folder / "b-20250201.csv").write_text(export("Pro"))
    (folder / "latest.csv").write_text(export("Enterprise"))
    os.utime(folder / "latest.csv", (0, when("2025-04-01T02:00Z").timestamp()))
    taken = [("b-20250201.csv", "done"), ("a-2025-03-01.csv", "done"), ("latest.csv", "done")]
    assert check() == taken
    assert [values(ACME, "plan", at=f"2025-0{month}-15") for month in (2, 3, 4)] == [["Pro"], ["Team"], ["Enterprise"]]
    (folder / "b-20250201.csv").touch()
    assert check() == taken and stored_files() == []
    (folder / "latest.csv").write_text(export("Basic"))
    assert len(check()) == 4 and values(ACME, "plan") == ["Basic"]
    assert Sync.objects.get().due_at > timezone.now()


def test_a_file_that_is_still_being_written_waits(folder, monkeypatch):
    for name in ("a.csv.part", ".hidden.csv", "~$lock.xlsx", "fresh.csv"):
        (folder / name).write_text(export("Pro"))
    os.utime(folder / "fresh.csv", (0, when("2025-04-01").timestamp()))  # as a copy that keeps times does
    monkeypatch.setattr(places, "QUIET_PERIOD", timedelta(minutes=2))
    assert check() == [] and Sync.objects.get().due_at <= timezone.now() + timedelta(minutes=2)
    monkeypatch.setattr(places, "QUIET_PERIOD", timedelta(0))
    assert check() == [("fresh.csv", "done")]


def test_a_file_that_grows_while_it_is_read_is_not_used(folder):
    (folder / "a.csv").write_text("Id,Plan\n")
    place = places.Folder(Sync.objects.get())
    with pytest.raises(places.Changed), place.open(next(place.files())):
        (folder / "a.csv").write_text(export("Pro"))


@pytest.mark.parametrize(
    ("decision", "outcome", "ended"), [("confirm", "done", []), ("discard", "discarded", ["Basic"])]
)
def test_ending_over_a_fifth_waits_for_a_person_and_later_files_wait_too(
    folder, wizard, admin, decision, outcome, ended, django_capture_on_commit_callbacks
):
    (folder / "2025-02-01.csv").write_text(export("Pro", others=6))
    (folder / "2025-03-01.csv").write_text(export("Team"))
    before = history_size()
    assert check() == check() == [("2025-02-01.csv", "held")] and history_size() == before
    assert "would end 3 of the 10 facts" in wizard.open(admin.notices.get().url).text
    with django_capture_on_commit_callbacks(execute=True):
        wizard.client.post(f"{wizard.path}{decision}/")
    assert check() == [("2025-02-01.csv", outcome), ("2025-03-01.csv", "done")]
    assert values("account:other8", "plan", at="2025-02-15") == ended and stored_files() == []


def test_a_held_import_that_nobody_decides_is_discarded(folder):
    (folder / "2025-02-01.csv").write_text(export("Pro", others=1))
    check()
    Import.objects.update(created_at=timezone.now() - timedelta(days=15))
    delete_abandoned()
    assert check() == [("2025-02-01.csv", "discarded")]


def test_a_bad_file_fails_once_and_can_be_tried_again(folder, wizard, admin):
    (folder / "2025-02-01.csv").write_text(export("Pro").replace("Plan", "Level"))
    (folder / "2025-02-02.pdf").write_text("%PDF-1.7")
    (folder / "2025-03-01.csv").write_text(export("Team"))
    assert [state for _, state in check()] == [state for _, state in check()] == ["failed", "failed", "done"]
    assert admin.notices.count() == 2 and stored_files() == []
    wizard.upload(export("Trial").replace("Plan", "Level")).send({"Import Level as": "own:plan"}, action="columns")
    wizard.imported(taken="earlier", day="2025-01-02")
    wizard.client.post(admin.notices.earliest("id").url + "retry/")
    assert check()[-1] == ("2025-02-01.csv", "done") and values(ACME, "plan", at="2025-02-15") == ["Pro"]


def test_only_folders_under_the_operators_roots_are_read(folder, wizard, source, settings, tmp_path, admin):
    (private := tmp_path / "exports-private").mkdir()
    (private / "2025-02-01.csv").write_text(export("Secret"))
    (folder / "way out").symlink_to(private)
    (folder / "link.csv").symlink_to(private / "2025-02-01.csv")
    for location in (private, folder / "way out", f"{folder}/../exports-private", "exports"):
        assert (
            "not under one of those" in wizard.open(f"/sources/{source.id}/syncs/folder/").send(location=location).text
        )
    assert check() == []
    settings.SYNC_FOLDERS = []
    assert check() == check() == [] and "Sync failing" in wizard.open("/sources/").text
    assert admin.notices.count() == 1


def test_a_paused_sync_takes_nothing_and_a_removed_one_is_gone(folder, wizard):
    (folder / "2025-02-01.csv").write_text(export("Pro"))
    path = f"/sources/syncs/{Sync.objects.get().id}/"
    wizard.open(path).send(paused="on")
    assert check() == []
    wizard.client.post(f"{path}delete/")
    assert not Sync.objects.exists()


def test_an_s3_prefix_is_synced_with_keys_that_are_never_shown(wizard, source, s3_server, bucket, settings):
    settings.SYNC_S3_ENDPOINTS = [s3_server.endpoint]
    for key, plan in (("crm/2025-03-01/all.csv", "Team"), ("crm/2025-02-01/all.csv", "Pro"), ("hr/all.csv", "No")):
        s3_server.client.put_object(Bucket=bucket, Key=key, Body=export(plan))
    s3_server.client.put_object(Bucket=bucket, Key="crm/readme.txt", Body="Hello")
    given = {"location": f"s3://{bucket}/crm/", "pattern": "*.csv", "access_key": ACCESS_KEY}
    wizard.open(f"/sources/{source.id}/syncs/s3/").send(**given, endpoint=s3_server.endpoint, secret="mistyped")
    assert "The S3 server refused" in wizard.text and "mistyped" not in wizard.text
    assert "sees 2 matching files" in wizard.send(secret=SECRET_KEY).text
    assert check() == check() == [("crm/2025-02-01/all.csv", "done"), ("crm/2025-03-01/all.csv", "done")]

    assert SECRET_KEY not in wizard.open(f"/sources/syncs/{Sync.objects.get().id}/").text
    assert tables_holding(SECRET_KEY, SECRET_KEY.encode().hex()) == set()
    assert "is saved" in wizard.send(schedule="3 daily").text
    s3_server.client.put_object(Bucket=bucket, Key="crm/now.csv", Body=export("Enterprise"))
    assert len(check()) == 3 and values(ACME, "plan") == ["Enterprise"]

    settings.SYNC_S3_ENDPOINTS = []
    check()
    assert "CLAIMBOOK_SYNC_S3_ENDPOINTS" in Sync.objects.get().error


def post(api, content, name="export.csv", **fields):
    return api.client.post("/api/v1/imports", {"file": SimpleUploadedFile(name, content.encode()), **fields})


def test_a_sources_token_posts_a_file_and_follows_it(source, api, agent):
    script = api(agent, source="crm")
    reply = post(script, export("Pro") + "ragged\n", name="accounts-2025-02-01.csv")
    assert (reply.status_code, reply.json()["state"]) == (202, "queued")
    run = worked(Import.objects.get(id=reply.json()["id"]))
    followed = script.get(f"/imports/{run.id}").json()
    assert (followed["state"], followed["counts"]["changed"], run.observed_at) == ("done", 1, when("2025-02-01"))
    assert api(agent, source="billing").get(f"/imports/{run.id}").status_code == 404
    assert [it.name for it in Source.objects.all()] == ["CRM"]


def test_a_sources_token_cannot_write_another_source(source, api, agent):
    script, claims = api(agent, source="crm"), "subject,predicate,value,Source\naccount:acme,plan,Pro,{}\n"
    assert post(script, export("Pro"), source="billing").status_code == 403
    assert post(script, claims.format("billing")).status_code == 403
    assert stored_files() == [] and post(script, claims.format("CRM")).status_code == 202


def test_a_posted_file_that_cannot_be_read_is_refused_at_once(source, api, agent):
    for content, fields, cause in (
        (export("Pro"), {}, "Name the source"),
        ("Id\nacme\n", {"source": "crm"}, 'no column "Plan"'),
        (export("Pro"), {"source": "crm", "observed_at": "2999-01-01"}, "in the future"),
    ):
        reply = post(api(agent), content, **fields)
        assert reply.status_code == 400 and cause in reply.json()["detail"]
    assert stored_files() == []


def test_only_so_many_posted_files_may_wait(source, api, agent, monkeypatch):
    monkeypatch.setattr("imports.posting.MOST_WAITING", 2)
    assert [post(api(agent, "crm"), export(plan)).status_code for plan in "ABC"] == [202, 202, 409]


def test_posted_files_wait_behind_a_held_one_and_a_repeat_is_one_import(source, api, agent, wizard):
    def posted(content, day):
        return worked(Import.objects.get(id=post(api(agent, "crm"), content, observed_at=day).json()["id"]))

    short, later = posted(export("Pro", others=2), "2025-02-01"), posted(export("Team"), "2025-03-01")
    assert (short.state, later.state, agent.notices.count()) == ("held", "queued", 1)
    assert posted(export("Team"), "2025-03-01") == later
    assert "waits behind" in wizard.open(f"/sources/imports/{later.id}/").text
    wizard.client.post(f"/sources/imports/{short.id}/discard/")
    assert worked(later).state == "done"


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("accounts-2025-03-01.csv", "2025-03-01"),
        ("report_20250301T0230Z.csv", "2025-03-01T02:30Z"),
        ("x 2025-03-01 14.05.09.csv", "2025-03-01T14:05:09Z"),
        ("2024-01-01_to_2025-03-01.csv", "2025-03-01"),
        ("2025-03-01-9999.csv", "2025-03-01"),
        ("report1736899200000.csv", None),
        ("01-02-2025.csv", None),
        ("2025-13-01.csv", None),
        ("2099-01-01.csv", None),
    ],
)
def test_dates_in_names(db, name, time):
    assert time_in_name(name) == when(time)


def test_two_exports_of_one_day_keep_their_order(db):
    assert export_time("2025-03-01.csv", when("2025-03-01T09:00Z")) == when("2025-03-01T09:00Z")
    assert export_time("2025-03-01.csv", when("2025-03-02T09:00Z")) == when("2025-03-01")


def test_a_daily_sync_keeps_its_local_hour_when_the_clocks_change(db):
    change_installation(by=None, time_zone="Europe/Berlin")
    assert next_check("5 daily", datetime(2026, 3, 28, 4, tzinfo=UTC)) == datetime(2026, 3, 29, 3, tzinfo=UTC)
