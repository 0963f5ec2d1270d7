from django.core.files.uploadedfile import SimpleUploadedFile

from knowledge.messages.extraction.running import extract_waiting
from knowledge.models import Message
from tests.facts import ACME, values
from tests.knowledge.messages.mailing import BO, CALL, FROM_BO, called, email, mailed, mbox, proposed
from tests.pages import statements, words
from tests.support.browser import assert_accessible


def test_uploads_say_what_became_of_each_message(acme, agent, signed_in):
    files = {"all.mbox": mbox(email("One"), email("Two"), email("One")), "call.vtt": CALL.encode(), "a.pdf": b"%PDF"}
    sent = {"chosen": [SimpleUploadedFile(*file) for file in files.items()], "account": "acme corp"}
    page = words(signed_in(agent).post("/messages/new/", sent).text)
    assert all(said in page for said in ("2 messages added", "1 was already here", "Give the day", "a.pdf: It is not"))


def test_a_refused_note_is_kept_in_the_form(acme, agent, signed_in):
    note = {"text": "<script>My notes", "sent_at": "2025-01-01", "account": "Nobody"}
    page = signed_in(agent).post("/messages/new/", note).text
    assert "No account has that name" in page and "&lt;script&gt;My notes" in page
    page = signed_in(agent).post("/messages/new/", note | {"account": ""}, follow=True).text
    assert "From Dana Whitlock" in words(page) and "<script>My" not in page


def test_a_message_without_an_account_is_linked_before_its_facts_count(acme, agent, auditor, signed_in):
    message, client = mailed("We have 55 seats.", "x@elsewhere.example"), signed_in(agent)
    accepting = f"/proposals/{proposed(message)['seats'].id}/accept/"
    assert "Link this message to an account first" in client.post(accepting, {"value": "55"}).text
    assert "Accept" not in words(signed_in(auditor).get(f"/messages/{message.id}/").text)
    client.post(f"/messages/{message.id}/link/", {"account": ACME})
    client.post(accepting, {"value": "55"})
    assert "55" in values(ACME, "seats")
    assert "already been accepted" in client.post(accepting, {"value": "56"}).text
    assert "Nothing to review" in client.get("/messages/?waiting=on").text


def test_queries_do_not_grow_with_the_data(acme, agent, signed_in):
    client = signed_in(agent)

    def cost(message):
        with statements() as sent:
            for path in ("/messages/", f"/records/{acme.id}/messages/", f"/messages/{message.id}/"):
                assert client.get(path).status_code == 200
        return len(sent)

    first = mailed("We have 55 seats.")
    cost(first)
    few = cost(first)
    called()
    quotes = "".join(f"\nOn 3 May 2024 10:00, Bo Lindgren wrote:\n> We have {n} seats.\n" for n in range(5))
    assert cost(mailed(f"Bo is our champion. We renew on 1 May.\n{quotes}", FROM_BO)) == few


def test_from_a_pasted_note_to_a_fact_and_back(transactional_db, acme, agent, browse):
    page = browse(agent, f"/records/{acme.id}/messages/")
    assert_accessible(page)
    page.get_by_role("link", name="Add messages").click()
    assert_accessible(page)
    page.get_by_label("Text").fill("They have 140 seats. Bo is the champion. They renew on 1 May 2099.")
    page.get_by_role("button", name="Add the note").click()
    page.get_by_text("waiting to be read").wait_for()
    extract_waiting()
    page.locator(".proposal", has_text="Champion: Bo").get_by_role("button", name="Accept").click()
    page.get_by_text("Accepted by").wait_for()
    page.locator(".proposal", has_text="Renewal date").get_by_role("button", name="Reject").click()
    page.get_by_text("Rejected by").wait_for()
    seats = page.locator(".proposal", has_text="Seats: 140")
    seats.get_by_text("Edit before accepting").click()
    seats.get_by_label("Value").fill("141")
    assert_accessible(page)
    seats.get_by_role("button", name="Accept").click()
    page.get_by_role("heading", name="Seats: 141").wait_for()
    assert (values(ACME, "champion"), values(ACME, "renewal_date")) == ([BO], [])

    browse(agent, f"/records/{acme.id}/fields/4/").get_by_role("link", name="Read the message").click()
    page.wait_for_url(f"**/messages/{Message.objects.get().id}/#proposal-*")
    assert_accessible(browse(agent, "/messages/"))
