import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from playwright.sync_api import expect

from knowledge.models import Conversation, Document, Ending
from knowledge.switches import switches
from tests.erasing import approved
from tests.facts import ACME, describe
from tests.knowledge.library import add, asked, blocked
from tests.support.browser import assert_accessible


def url(name, *args):
    return reverse(f"knowledge:{name}", args=args)


def url_of(talk):
    return f"{url('ask')}?conversation={talk.id}"


@pytest.fixture
def refunds(db):
    add("refunds", "# Full\n\nRefunds take 30 days.", "2020-01-01")
    return add("refunds", "# Full\n\nRefunds take 14 days.", "2022-01-01").document


def test_from_a_file_to_an_answer_and_an_ending(browse, agent):
    page = browse(agent, url("documents"))
    for link, days, valid_from in (("Add a document", 30, "2020-01-01"), ("Add a version", 14, "2022-01-01")):
        page.get_by_role("link", name=link).click()
        page.get_by_label("In force from").fill(valid_from)
        content = f"# Refund policy\n\nRefunds take {days} days.".encode()
        page.locator("#id_file").set_input_files({"name": "r.md", "mimeType": "text/markdown", "buffer": content})
        page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("link", name="What changed").click()
    expect(page.locator("del")).to_have_text("30")
    page.get_by_role("link", name="Ask", exact=True).click()
    for question, quote in (("What did the refund policy say in March 2021?", "30 days"), ("And today?", "14 days")):
        page.locator("#id_question").fill(question)
        page.keyboard.press("Enter")
        expect(page.locator("#latest blockquote")).to_contain_text(quote)
    page.reload()
    expect(page.locator(".turn")).to_have_count(2)
    assert_accessible(page)
    page.locator("#latest").get_by_role("link", name="Refund policy").click()
    expect(page.locator(".prose:has(:target)")).to_contain_text("14 days")
    assert_accessible(page)
    page.get_by_role("link", name="End or remove").click()
    page.get_by_role("button", name="End it").click()
    expect(page.get_by_role("heading", name="Not in force on")).to_be_visible()


def test_a_documents_page_follows_the_date(refunds, signed_in, auditor):
    client = signed_in(auditor)
    assert "30 days" in client.get(url("document", refunds.id), {"at": "2021-01-01"}).text
    assert "version 1" in client.get(url("documents"), {"at": "2021-01-01"}).text
    assert "Refunds</a>" not in client.get(url("documents"), {"known_at": "2021-01-01"}).text
    for query, status in (({"at": "soon"}, 400), ({"version": "9"}, 404), ({"known_at": "2021-01-01"}, 404)):
        assert client.get(url("document", refunds.id), query).status_code == status


def test_only_agents_change_documents(refunds, signed_in, auditor, officer):
    assert signed_in(auditor).get(url("new_version", refunds.id)).status_code == 403
    assert signed_in(officer).post(url("end_document", refunds.id), {"at": "2023-01-01"}).status_code == 403
    assert not Ending.objects.exists()


def test_a_bad_file_is_explained_and_the_form_kept(signed_in, agent):
    form = {"title": "Terms", "valid_from": "2020-01-01", "file": SimpleUploadedFile("t.pdf", b"nonsense")}
    page = signed_in(agent).post(url("new_document"), form).text
    assert "The file is damaged" in page
    assert 'value="Terms"' in page


def test_an_account_has_its_own_documents_and_conversations(signed_in, agent, second_agent):
    acme, client = describe(ACME, name="Acme Corp", plan="Pro"), signed_in(agent)
    contract = {"title": "Contract", "valid_from": "2020-01-01", "text": "Their plan renews yearly."}
    client.post(f"{url('new_document')}?account={acme.id}", contract)
    assert Document.objects.get().account_id == acme.id
    page = client.post(url("subject_ask", acme.id), {"question": "What is their plan?"}, follow=True).text
    assert "Acme Corp, Plan: Pro" in page
    assert "Their plan renews yearly." in page
    talk = Conversation.objects.get()
    assert signed_in(second_agent).get(url_of(talk)).status_code == 404
    client.post(url("delete_conversation", talk.id))
    assert not Conversation.objects.exists()


def test_a_chosen_date_stays_chosen(refunds, signed_in, agent):
    page = signed_in(agent).post(url("ask"), {"question": "Refunds?", "at": "2021-05-01"}, follow=True).text
    assert "30 days" in page
    assert 'name="at" value="2021-05-01"' in page


def test_a_models_reply_is_text(refunds, signed_in, agent, model):
    model.reply = "<img src=x>"
    page = signed_in(agent).post(url("ask"), {"question": "How long do refunds take?"}, follow=True).text
    assert "&lt;img src=x&gt;" in page


def test_blocked_things_leave_every_page(refunds, signed_in, agent, officer):
    describe("person:ana", name="Ana Jennings")
    notes = add("notes", "Ana Jennings called.", title="By Ana Jennings").document
    add("notes", "Ana Jennings wrote.", "2021-01-01", title="By Ana Jennings")
    talk, client = Conversation(user=agent), signed_in(agent)
    asked("How long do refunds take?", conversation=talk)
    blocked("refunds", officer)
    approved("person:ana", officer)
    own = ("document", "compare", "new_version", "end_document")
    assert {client.get(url(name, refunds.id)).status_code for name in own} == {404}
    for path in (url("documents"), url("ask"), url_of(talk), *(url(name, notes.id) for name in own)):
        response = client.get(path)
        assert response.status_code == 200
        assert not any(words in response.text for words in ("Jennings", "Refunds", "refunds take"))
    assert "no longer shown" in client.get(url_of(talk)).text


def test_queries_do_not_grow_with_the_data(refunds, signed_in, agent):
    talk, client = Conversation(user=agent), signed_in(agent)

    def queries_after_adding(year):
        add("refunds", f"Refunds take {year} days.", f"{year}-01-01")
        add(f"other-{year}", "Other.")
        for conversation in (talk, Conversation(user=agent)):
            asked(f"How long did refunds take in {year}?", conversation=conversation)
        with CaptureQueriesContext(connection) as queries:
            for path in (url("documents"), url("document", refunds.id), url_of(talk)):
                assert client.get(path).status_code == 200
        return len(queries)

    queries_after_adding(2023)
    assert queries_after_adding(2024) == queries_after_adding(2025)


def test_an_admin_sets_the_switches(signed_in, admin, agent):
    assert signed_in(agent).get(url("settings")).status_code == 403
    assert "No text leaves" in signed_in(admin).post(url("settings"), {"conversation_days": 0}).text
    signed_in(admin).post(url("settings"), {"extraction": "on", "conversation_days": 30})
    assert (switches().answers, switches().extraction, switches().conversation_days) == (False, True, 30)
    assert "switched answers off" in signed_in(agent).get(url("ask")).text
