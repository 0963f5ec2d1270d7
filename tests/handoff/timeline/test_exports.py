import json
from html import unescape

import pytest
from django.core.management import call_command

from access.models import AuditEntry
from tests.facts import ACME, say
from tests.pages import link, words


def test_a_cited_link_shows_the_same_after_a_backdated_change(client, acme):
    cited = link(client.get(f"/records/{acme.id}/cite/").text, "Open")
    before = words(client.get(unescape(cited)).text)
    say(ACME, "plan", "Max", "Billing", valid_from="2025-06-01")
    assert "Plan Team" in before
    assert words(client.get(cited).text) == before


def test_a_table_has_a_row_for_each_side_of_a_contest_and_is_logged(client, acme, auditor):
    address = f"/records/{acme.id}/export/?known_at=2025-03-12&format="
    rows = json.loads(client.get(address + "json").getvalue())
    assert [(row["field"], row["value"], row["status"], row["sources"]) for row in rows] == [
        ("Name", "Acme", "asserted", "CRM"),
        ("Plan", "Pro", "asserted", "CRM"),
        ("Seats", "5", "contested", "CRM"),
        ("Seats", "7", "contested", "Billing"),
    ]
    assert client.get(address + "xlsx").getvalue().startswith(b"PK")
    assert client.get(address + "doc").status_code == 400
    logged = AuditEntry.objects.filter(action="record.exported", by=auditor, subject_id=acme.id)
    assert [entry.ids["known_at"][:10] for entry in logged] == ["2025-03-12"] * 2


def test_an_evidence_pack_is_whole_and_its_signature_checks(client, acme, tmp_path):
    file = client.get(f"/records/{acme.id}/evidence/?at=2025-03-12").content
    pack = json.loads(file)
    assert [(made["action"], made["by"]) for made in pack["decisions"]] == [
        ("suppress", "Dana Whitlock"),
        ("correct", "Dana Whitlock"),
    ]
    entries = {entry["id"] for entry in pack["claims"] + pack["decisions"]}
    assert {entry for fact in pack["facts"] for entry in fact["rests_on"]} <= entries
    head = AuditEntry.objects.get(position=pack["audit_head"]["position"])
    assert (head.action, bytes(head.digest).hex()) == ("evidence.downloaded", pack["audit_head"]["digest"])

    path = tmp_path / "pack.json"
    path.write_bytes(file)
    call_command("verify-receipt", path)
    path.write_bytes(file.replace(b"Team", b"Tean"))
    with pytest.raises(Exception, match="it was changed"):
        call_command("verify-receipt", path)


def test_a_pack_holds_nothing_that_became_known_later(client, acme):
    pack = client.get(f"/records/{acme.id}/evidence/?known_at=2025-02-15").json()
    assert (len(pack["claims"]), pack["decisions"]) == (3, [])
