import re
from datetime import timedelta
from html import unescape

import pytest
from django.utils import timezone

from claims.built_in import BuiltIn
from claims.known_time import pin_known_time
from claims.models import Decision
from claims.reading import NOW, Moment
from handoff.commitments.reading import read_commitments
from tests.erasing import approved, finished, tables_holding
from tests.facts import ACME, describe, say, values
from tests.imports.importing import load  # noqa: F401
from tests.pages import read

REPORT = "Send the report (owner: Dana Whitlock, due 12 Mar 2040)"


@pytest.fixture
def acme(db):
    return describe(ACME, name="Acme")


def address(client, account, operation, field=BuiltIn.PROMISE):
    """As the account page offers it."""
    page = client.get(f"/records/{account.id}/").text
    return unescape(re.search(rf'"(/records/\d+/commitments/{operation}/\?field={field}&[^"]*)"', page)[1])


def promises(account, moment=NOW):
    account.refresh_from_db()
    return read_commitments(subject=account, moment=moment, most=8)[0].shown


def test_a_promise_is_made_kept_and_made_again(acme, agent, signed_in):
    client, terms = signed_in(agent), {"what": "Send the report", "owner": "Dana Whitlock", "due": "2040-03-12"}
    client.post(address(client, acme, "add"), terms)
    assert values(ACME, "promise") == [REPORT]
    before = pin_known_time()

    assert "The promise is kept" in client.post(address(client, acme, "close"), follow=True).text
    assert values(ACME, "promise") == []
    assert Decision.objects.values_list("action", "reason", "user").get() == ("end", "Kept.", agent.id)
    assert [item.promise.what for item in promises(acme, Moment(at=before))] == ["Send the report"]

    client.post(address(client, acme, "add"), terms)
    assert values(ACME, "promise") == [REPORT]


def test_a_kept_promise_stays_kept_when_its_source_repeats_it(acme, agent, signed_in):
    client = signed_in(agent)
    say(ACME, "promise", "Call back")
    kept = address(client, acme, "close")
    client.post(kept)
    say(ACME, "promise", "Call back")
    assert values(ACME, "promise") == []
    assert "already has an end date" in client.post(kept).text
    assert Decision.objects.count() == 1


def test_moving_ends_the_old_terms_and_can_be_undone(acme, agent, signed_in):
    client = signed_in(agent)
    say(ACME, "promise", REPORT)
    move = address(client, acme, "move")
    terms = client.get(move).context["form"].initial
    assert "as it stands. Change" in client.post(move, terms).text

    page = client.post(move, terms | {"due": "2040-04-01", "reason": "Legal is late."}, follow=True).text
    assert values(ACME, "promise") == ["Send the report (owner: Dana Whitlock, due 1 Apr 2040)"]
    assert Decision.objects.get().reason == "Moved. Legal is late."

    undo = unescape(re.search(r'href="([^"]*)">Undo', page)[1])
    client.post(undo, {"shown": client.post(undo).context["shown"]})
    assert values(ACME, "promise") == [REPORT]


@pytest.mark.parametrize(
    ("field", "operation", "reason"),
    [("goal", "close", "Reached."), ("goal", "drop", "Dropped."), ("risk", "close", "Passed.")],
)
def test_goals_and_risks(acme, agent, signed_in, field, operation, reason):
    client, number = signed_in(agent), BuiltIn[field.upper()]
    client.post(address(client, acme, "add", number), {"what": "<b>Europe</b>"})
    assert "&lt;b&gt;Europe" in client.get(f"/records/{acme.id}/").text
    client.post(address(client, acme, operation, number))
    assert (values(ACME, field), Decision.objects.get().reason) == ([], reason)


def test_promises_come_by_due_date_and_plain_text_last(acme):
    yesterday = timezone.localdate() - timedelta(days=1)
    describe(ACME, promise=["Call back", REPORT, f"Refund (due {yesterday})"])
    listed = [(item.promise.what, item.is_overdue) for item in promises(acme)]
    assert listed == [("Refund", True), ("Send the report", False), ("Call back", False)]


def test_an_imported_promise_is_like_any_other(acme, load, agent, signed_in):  # noqa: F811
    mapping = 'snapshot = true\nkind = "account"\nkey = "Id"\n[columns]\nNext = "promise"\n'
    load("Id,Next", "acme,Call back (due 2025-02-01)", mapping=mapping, on="2025-01-01")
    client = signed_in(agent)
    assert "Call back Overdue due 1 Feb 2025" in read(client, acme)
    assert "Call back" in read(client, acme, "timeline/")
    client.post(address(client, acme, "close"))
    load("Id,Next", "acme,Call back (due 2025-02-01)", mapping=mapping)
    assert values(ACME, "promise") == []


def test_bad_input_is_refused_and_kept_on_the_form(acme, agent, signed_in):
    client = signed_in(agent)
    page = client.post(address(client, acme, "add"), {"what": "Send the report", "due": "soon"}).text
    assert "Enter a valid date" in page and "Send the report" in page
    assert client.post(f"/records/{acme.id}/commitments/add/?field={BuiltIn.PLAN}", {"what": "x"}).status_code == 404
    assert values(ACME, "promise") == values(ACME, "plan") == []


def test_an_auditor_reads_them_without_buttons(acme, auditor, signed_in):
    say(ACME, "promise", REPORT)
    page = signed_in(auditor).get(f"/records/{acme.id}/").text
    assert "Send the report" in page and "/commitments/" not in page


def test_a_promise_that_names_an_erased_person_goes(acme, agent, officer, signed_in):
    describe("person:mv", name="Matilda Vossberg")
    describe(ACME, promise=["Call Matilda Vossberg (due 12 Mar 2040)", REPORT])
    request = approved("person:mv", officer)
    assert "Vossberg" not in signed_in(agent).get(f"/records/{acme.id}/").text
    finished(request)
    assert tables_holding("Vossberg") == set()
    assert [item.promise.what for item in promises(acme)] == ["Send the report"]
