import json
from io import StringIO

import pytest
from django.core.management import call_command

from access.installation import change_installation
from access.models import AuditEntry
from claims.models import Claim
from tests.facts import ACME, describe, history_size, values


def claim(**changes):
    return {"subject": ACME, "predicate": "plan", "value": "Pro", "source": "crm"} | changes


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"valid_from": "2025-02-01", "valid_to": "2025-02-01"}, "before its start"),
        ({"predicate": "seats", "value": "many"}, "number"),
        ({"value": ["Pro"]}, "wrong type"),
        ({"confidence": 1.01}, "between 0 and 1"),
        ({"predicate": "plann"}, "Did you mean 'plan'"),
        ({"observed_at": "2999-01-01"}, "future"),
        ({"valid_from": "01/02/2025"}, "valid_from"),
        ({"subject": "acme"}, "account:"),
        ({"source": " "}, "source"),
        ({"record": "a\x00"}, "NUL"),
    ],
)
def test_a_bad_claim_is_rejected_by_index_and_the_rest_are_stored(api, agent, changes, cause):
    reply = api(agent).post("/claims", claims=[claim(**changes), claim(predicate="name")]).json()
    assert (reply["added"], reply["ids"][0], [entry["index"] for entry in reply["rejected"]]) == (1, None, [0])
    assert cause in reply["rejected"][0]["error"]
    assert Claim.objects.get().submitted_by == agent


def test_an_id_in_place_of_the_source_is_refused(api, agent):
    reply = api(agent).post("/claims", claims=[claim(source=f"row-{number}") for number in range(201)])
    assert (reply.status_code, "at most 200 sources" in reply.text, history_size()) == (400, True, (0, 0, 0))


def test_a_misspelt_field_is_refused(api, agent):
    reply = api(agent).post("/claims", claims=[claim(validfrom="2025-01-01")])
    assert (reply.status_code, history_size()) == (422, (0, 0, 0))
    assert "validfrom" in reply.content.decode()


def test_a_read_names_the_claims_behind_each_value(api, agent):
    client = api(agent)
    ids = client.post("/claims", claims=[claim(valid_from="2025-01-01"), claim(source="desk")]).json()["ids"]
    assert client.post("/read", subject=ACME).json()["facts"] == [
        {
            "predicate": "plan",
            "value": "Pro",
            "status": "asserted",
            "valid_from": "2025-01-01T00:00:00Z",
            "valid_to": None,
            "claims": ids,
        }
    ]


def test_recorded_at_sees_that_write_and_no_later_one(api, agent):
    client = api(agent)
    times = [client.post("/claims", claims=[claim(value=f"Plan {n}")]).json()["recorded_at"] for n in range(5)]
    seen = [client.post("/read", subject=ACME, known_at=time).json()["facts"][0]["value"] for time in times]
    assert seen == [f"Plan {n}" for n in range(5)]


def test_a_bare_date_is_midnight_in_the_installations_zone(api, agent):
    change_installation(by=None, time_zone="Pacific/Auckland")
    api(agent).post("/claims", claims=[claim(valid_from="2025-06-01")])
    assert (values(ACME, "plan", "2025-05-31T11:59Z"), values(ACME, "plan", "2025-05-31T12:00Z")) == ([], ["Pro"])


def test_refusals_have_their_statuses(api, agent):
    client = api(agent)
    describe(ACME, plan="Pro")
    assert client.post("/read", subject="account:Acme").status_code == 404
    assert client.post("/read", subject=ACME, known_at="2999-01-01").status_code == 400
    assert client.post("/facts/settle", subject=ACME, predicate="plan", value="Pro").status_code == 409
    assert client.post("/facts/suppress", subject=ACME, predicate="plan", value=None).status_code == 400
    assert client.post(f"/claims/{'0' * 32}/retract").status_code == 404
    assert client.post("/decisions/nonsense/retract").status_code == 404


def test_a_sources_token_writes_only_its_claims(api, agent):
    client = api(agent, source="CRM")
    assert client.post("/claims", claims=[claim(), claim(source="billing")]).status_code == 403
    assert client.post("/claims", claims=[claim()]).json()["added"] == 1


def test_a_predicate_is_created_once_and_keeps_its_type(api, admin):
    client = api(admin)
    statuses = [client.post("/predicates", name="sector", type=kind).status_code for kind in ("text", "text", "date")]
    assert statuses == [200, 200, 409]
    assert client.post("/predicates", name="Sector!", type="text").status_code == 400


def test_reading_a_person_is_logged(api, auditor):
    ana = describe("person:ana", name="Ana")
    api(auditor).post("/read", subject="person:ana")
    assert AuditEntry.objects.filter(action="person.viewed", by=auditor, subject_id=ana.id).count() == 1


def test_show_prints_what_a_read_returns(api, agent):
    describe(ACME, observed_at="2025-01-01", plan="Pro\x1b[2J", seats=5)
    plain, as_json = StringIO(), StringIO()
    call_command("show", ACME, stdout=plain)
    call_command("show", ACME, "--json", stdout=as_json)
    assert plain.getvalue().splitlines()[0] == "plan   Pro [2J  (asserted, from 2025-01-01)"
    assert json.loads(as_json.getvalue()) == api(agent).post("/read", subject=ACME).json()


def test_the_counts_add_up_when_a_null_has_nothing_to_end(api, agent):
    reply = api(agent).post("/claims", claims=[claim(predicate="note", value=None), claim(value=None), claim()]).json()
    assert (reply["added"], reply["confirmed"], reply["ids"][1]) == (2, 1, None)
