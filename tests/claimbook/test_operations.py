from datetime import date

from django.db import OperationalError
from prometheus_client.parser import text_string_to_metric_families

from erasure.requests import file_erasure
from gate.queueing import queue_task
from imports.files import import_file
from imports.mapping import CLAIM_ROWS
from tests.erasing import approved
from tests.facts import when
from tests.support.waiting import wait_for

WARNING = "No background worker is running"


def test_metrics_tell_of_the_queue_overdue_erasures_and_stale_sources(
    api, auditor, officer, tmp_path, django_capture_on_commit_callbacks
):
    file_erasure(by=officer, email="late@acme.example", received_on=date(2025, 1, 1))
    file_erasure(by=officer, email="new@acme.example")
    (path := tmp_path / "claims.csv").write_text("subject,predicate,value\naccount:acme,plan,Pro\n")
    import_file(path, mapping=CLAIM_ROWS, source='The "CRM"', observed_at=when("2025-01-01"))
    with django_capture_on_commit_callbacks(execute=True):
        queue_task("claims.tasks.apply_margins")

    families = text_string_to_metric_families(api(auditor).get("/metrics").text)
    found = {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}
    assert [found[f"claimbook_{name}",] for name in ("worker_alive", "queue_depth", "erasures_overdue")] == [0, 1, 1]
    assert found["claimbook_erasures", "accepted"] == 2
    assert found["claimbook_source_staleness_seconds", 'The "CRM"'] > 365 * 24 * 3600


def test_pages_warn_until_a_worker_is_alive(transactional_db, settings, signed_in, agent, request):
    settings.WARN_WITHOUT_WORKER = True
    client = signed_in(agent)
    assert WARNING in client.get("/duplicates/").text
    request.getfixturevalue("worker")
    wait_for(lambda: WARNING not in client.get("/duplicates/").text)


def test_without_its_database_a_host_is_alive_but_not_ready(client, api, agent, signed_in, monkeypatch):
    calls, pages = api(agent), signed_in(agent)
    assert client.get("/readyz").status_code == 200

    def away(*arguments, **options):
        raise OperationalError

    monkeypatch.setattr("gate.screen.fetch", away)
    assert [client.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    assert calls.post("/read", subject="account:acme").status_code == pages.get("/duplicates/").status_code == 503


def test_no_metric_names_a_blocked_person(api, auditor, officer, tmp_path):
    (path := tmp_path / "claims.csv").write_text("subject,predicate,value\nperson:ana,name,Ana Jennings\n")
    import_file(path, mapping=CLAIM_ROWS, source="Notes of Ana Jennings", observed_at=when("2025-01-01"))
    assert "Jennings" in api(auditor).get("/metrics").text
    approved("person:ana", officer)
    assert 'source="Notes of [removed]"' in api(auditor).get("/metrics").text
