import pytest

from claims.models import Subject
from knowledge.messages.adding import link_account
from knowledge.messages.showing import list_messages
from knowledge.models import Message
from tests.facts import ACME, describe, when
from tests.knowledge.library import asked
from tests.knowledge.messages.mailing import ANA, BO, CALL, called, email, mailed, mbox, upload

NOTE = {"author": "ANA@acme.example", "account": ACME, "sent_at": "2025-03-04", "text": "The walrus is well."}


def linked(message):
    return list(message.participants.order_by("id").values_list("subject__key", flat=True))


def test_a_posted_message_is_stored_once_and_cited_from_its_date(acme, api, agent):
    client = api(agent)
    first, again = (client.post("/messages", NOTE).json()["id"] for _ in range(2))
    assert (first, linked(Message.objects.get())) == (again, [ANA])
    assert [one.message for one in asked("walrus", subject=acme.id).citations] == [first]
    assert not asked("walrus", "2025-03-01").citations
    assert client.post("/messages", NOTE | {"sent_at": "2025-03-05"}).json()["id"] != first


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"author": "ana"}, 400),
        ({"text": " "}, 400),
        ({"text": "a\x00"}, 400),
        ({"text": "a" * 200_001}, 400),
        ({"sent_at": "2999-01-01"}, 400),
        ({"account": "account:nobody"}, 404),
        ({"account": ANA}, 400),
    ],
    ids=range(7),
)
def test_bad_posts_store_nothing(acme, api, agent, change, status):
    assert api(agent).post("/messages", NOTE | change).status_code == status
    assert not Message.objects.exists()


def test_the_account_comes_from_the_sender_then_the_recipients_then_a_domain(acme):
    describe("account:gmail", domain="gmail.com")
    assert mailed("One").account_id == acme.id
    assert mailed("Two", "dana@staff.example", to="bo@acme.example").account_id == acme.id
    assert mailed("Three", "new@acme.example").account_id == acme.id
    assert mailed("Four", "who@gmail.com").account_id is None
    assert Subject.objects.count() == 4


def test_a_shared_address_is_nobodys_and_a_later_person_gets_theirs(acme):
    describe(BO, email="ana@acme.example")
    assert linked(mailed("One")) == [None, None]
    message = mailed("Two", "cy@acme.example")
    assert list(list_messages(subject=describe("person:cy", email="cy@acme.example"), waiting=False)) == [message]


def test_speakers_are_found_within_the_account_only(acme, agent):
    describe("person:other-ana", name="Ana Jennings", works_at="account:other")
    message = called()
    assert (linked(message), message.sent_at, message.title) == ([ANA, BO], when("2025-03-05"), "Weekly call")
    link_account(message_id=message.id, account="account:other", by=agent)
    assert linked(message) == ["person:other-ana", None]
    assert not asked("pelican", subject=acme.id).citations


def test_a_transcript_needs_its_date(acme):
    assert "Give the day" in upload("a.vtt", CALL.encode()).problems[0]


def test_a_mailbox_stores_what_it_can_and_each_message_once(acme):
    box = mbox(email("One"), b"No sender\n", email("Undated", date=None), email("One"))
    first = upload("all.mbox", box)
    assert ([one.dated for one in first.added], len(first.repeated)) == ([True, False], 1)
    assert first.problems == ["all.mbox, e-mail 2: It has no From line with a sender, so it is not an e-mail."]
    assert not upload("all.mbox", box).added
    assert not upload("one.eml", email("One").replace(b"\n", b"\r\n")).added
