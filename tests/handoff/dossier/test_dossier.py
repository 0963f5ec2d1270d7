import re
from html import escape

import pytest
from markdown_it import MarkdownIt

from access.models import AuditEntry
from tests.erasing import approved, erase
from tests.facts import ACME, describe, say
from tests.pages import link, read, statements, words


@pytest.fixture
def acme(db):
    describe("person:ben", observed_at="2024-01-10", name="Ben Okoro", works_at=ACME, title="COO")
    account = describe(ACME, observed_at="2024-01-10", name="Acme", plan="Pro", champion="person:ben", seats=10)
    say(ACME, "plan", "Enterprise", "billing", valid_from="2024-06-01")
    say(ACME, "seats", 12, "billing", observed_at="2024-02-01")
    say(ACME, "promise", "Call Ben Okoro (owner: Dana, due 1 Mar 2025)", "mail", observed_at="2025-02-01")
    return account


def markdown(client, account, query=""):
    response = client.get(f"/records/{account.id}/dossier.md{query}")
    assert response["Content-Disposition"].endswith('.md"')
    return response.text


def test_it_gives_facts_people_and_promises_with_their_sources(acme, auditor, signed_in):
    text = markdown(signed_in(auditor), acme)
    assert "- **Plan**: Enterprise (since 1 Jun 2024 · billing)" in text
    assert "- **Ben Okoro**: COO, champion (crm)" in text
    assert re.search(r"- Call Ben Okoro \*\*\(overdue\)\*\* \(Dana · due 1 Mar 2025, .* noted by mail\)", text)
    assert "Plan Enterprise since 1 Jun 2024 · billing" in read(signed_in(auditor), acme, "dossier/")


def test_a_contest_never_shows_as_one_value(acme, agent, signed_in):
    seats = [line for line in markdown(signed_in(agent), acme).splitlines() if "Seats" in line]
    assert seats == [
        "- **Seats**: 10 (crm, seen 10 Jan 2024) or 12 (billing, seen 1 Feb 2024)",
        "- **Seats**: 10 or 12 **(contested)** (crm and billing)",
    ]


def test_it_reads_at_any_date_and_its_link_keeps_what_it_showed(acme, agent, signed_in):
    client = signed_in(agent)
    past = markdown(client, acme, "?at=2024-03-01")
    assert "**Plan**: Pro (first seen 10 Jan 2024 · crm)" in past and "Call Ben" not in past
    cited = link(client.get(f"/records/{acme.id}/dossier/").text, "A link to this very view")
    say(ACME, "industry", "Retail", valid_from="2024-01-01")
    assert "Retail" in markdown(client, acme)
    assert "Enterprise" in (then := words(client.get(cited).text)) and "Retail" not in then


@pytest.mark.parametrize(
    "value",
    [
        "<script>alert(1)</script> &amp; **bold** _it_ `code` ~~gone~~",
        "![x](http://elsewhere.example/x.png) [y](/y) <http://elsewhere.example>",
        "# heading",
        "1. first",
        "- item",
        "> quote | cell \\",
    ],
)
def test_values_stay_text(db, agent, signed_in, value):
    account = describe(ACME, name=value, goal=value, note=f"{value}\n\n## Forged")
    html = MarkdownIt("js-default").render(markdown(signed_in(agent), account))
    shown = escape(value, quote=False)
    assert f"<h1>{shown}</h1>" in html and f"<li>{shown} (first seen" in html and f"{shown} ## Forged" in html
    assert set(re.findall(r"<(\w+)", html)) == {"h1", "h2", "p", "ul", "li", "strong", "a"}
    assert html.count("<a ") == 1


def test_both_forms_are_audited_as_exports(acme, auditor, signed_in):
    markdown(signed_in(auditor), acme)
    read(signed_in(auditor), acme, "dossier/")
    entries = AuditEntry.objects.filter(action="dossier.exported", subject_id=acme.id, by=auditor).order_by("position")
    assert [entry.ids["markdown"] for entry in entries] == [True, False]


def test_a_blocked_person_is_in_neither_and_a_person_has_none(acme, agent, officer, signed_in):
    client = signed_in(agent)
    assert client.get(f"/records/{describe('person:ben').id}/dossier/").status_code == 404
    approved("person:ben", officer)
    assert "Okoro" not in markdown(client, acme) + read(client, acme, "dossier/")


def test_a_receipt_owns_up_to_the_dossiers_of_their_employer(acme, agent, officer, signed_in):
    describe("person:ana", name="Ana Silva", works_at=ACME)
    describe("person:far", name="Farah Eze", works_at="account:other")
    markdown(signed_in(agent), acme)
    owned_up = [
        [line for line in erase(key, officer).unresolved if "dossier" in line] for key in ("person:ana", "person:far")
    ]
    assert list(map(len, owned_up)) == [1, 0]


def test_a_full_account_is_cut_short_in_as_many_queries(acme, agent, signed_in):
    client = signed_in(agent)
    markdown(client, acme)
    with statements() as few:
        assert "There are more" not in markdown(client, acme)
    describe(ACME, goal=[f"Goal {number}" for number in range(30)])
    for number in range(12):
        describe(f"person:{number}", name=f"Person {number}", works_at=ACME)
    with statements() as many:
        assert markdown(client, acme).count("There are more") == 2
    assert len(many) == len(few)
