from tests.erasing import approved


def test_the_audit_log_names_a_person_until_their_erasure_is_approved(agent, officer, auditor, api, signed_in):
    claim = {"subject": "person:ben", "predicate": "name", "value": "Ben Okoro", "source": "crm"}
    api(agent).post("/claims", claims=[claim])
    assert "Ben Okoro</a>" in signed_in(auditor).get("/audit/").text
    approved("person:ben", officer)
    page = signed_in(auditor).get("/audit/").text
    assert "recorded claims about" in page and "Okoro" not in page


def test_the_audit_log_names_the_field_that_was_changed(agent, auditor, api, signed_in):
    fact = {"subject": "account:acme", "predicate": "seats", "value": 240}
    api(agent).post("/claims", claims=[fact | {"source": "crm"}])
    api(agent).post("/facts/suppress", fact)
    assert signed_in(auditor).get("/audit/").context["lines"][0].details[0] == "Seats"
