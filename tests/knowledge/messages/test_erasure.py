import pytest
from django.db import transaction

from claims.models import Claim, Subject
from erasure.approval import lift_restriction, restrict
from erasure.desk.access_export import export_of
from erasure.models import Request
from erasure.requests import file_erasure
from gate.errors import NotFound
from gate.models import Refusal
from gate.screen import current_screen
from knowledge.answers.conversations import turns_of
from knowledge.language_model import Overtaken
from knowledge.messages.deciding import accept
from knowledge.messages.extraction import running
from knowledge.models import Conversation, Message, Participant, Proposal
from tests.erasing import approved, erase, failures, finished, purged, tables_holding, verified
from tests.facts import ACME, assert_beliefs_are_fresh, decide, describe, values
from tests.knowledge.library import asked
from tests.knowledge.messages.mailing import (
    ANA,
    BO,
    CALL,
    FROM_BO,
    accepted,
    blocked,
    called,
    email,
    mailed,
    mbox,
    proposed,
    texts,
    upload,
)
from tests.pages import words

HERS = "I will send the narwhal report. We have 7310 seats."
REPLY = f"Ana Jennings says we're fine. We're on the Pro plan, Ana Jennings agrees.\n\n> {HERS}"
PRIVATE = ("jennings", "narwhal", "walrus", "ocelot")


def everything_shown(client, acme):
    paths = ["/messages/", *(f"/records/{acme.id}/{tab}" for tab in ("", "messages/", "timeline/"))]
    paths += [f"/messages/{id}/" for id in Message.objects.values_list("id", flat=True)]
    cited = [one.text for word in (*PRIVATE, "pelican") for one in asked(word).citations]
    return " ".join([*(words(client.get(path).text) for path in paths), *cited]).lower()


def test_a_person_goes_from_every_message_at_approval_and_for_good(acme, agent, officer, signed_in):
    own, reply, call = mailed(HERS), mailed(REPLY, FROM_BO, to="ana@acme.example", subject="Ana Jennings"), called()
    stranger = mailed("See below.\n\nOn 3 May 2024 10:00, Ana Jennings wrote:\n> My ocelot.", "x@elsewhere.example")
    for message, field in ((own, "seats"), (own, "promise"), (reply, "plan")):
        accepted(message, field, agent)
    decide("end", ACME, "promise", values(ACME, "promise")[0], at="2025-04-01")
    talk = Conversation(user=agent)
    asked("ocelot", conversation=talk)
    client, waiting = signed_in(agent), proposed(call)["plan"].id
    assert all(word in everything_shown(client, acme) for word in PRIVATE)

    request = approved(ANA, officer)
    shown = everything_shown(client, acme)
    assert [word for word in PRIVATE if word in shown] == []
    assert "pelican" in shown and "7310" not in values(ACME, "seats")
    assert [turn.answer for turn in turns_of(talk, current_screen())] == [None]
    with pytest.raises(NotFound):
        accept(proposal_id=waiting, by=agent)

    finished(request)
    assert tables_holding(*PRIVATE, "ana@acme", "7310 seats") == set()
    assert texts(reply) == ["[removed] says we're fine. We're on the Pro plan, [removed] agrees."]
    assert (texts(call), texts(stranger)) == (
        ["Sorry to hear it, [removed]. The pelican migration is done."],
        ["See below."],
    )
    assert (values(ACME, "plan"), Proposal.objects.get().state) == (["Pro"], "accepted")
    assert Claim.objects.filter(source__name="Messages", value="").count() == 2
    assert asked("pelican").citations
    assert_beliefs_are_fresh()


def test_a_mailbox_sent_again_brings_nobody_back(acme, officer):
    box = mbox(email(HERS), email(REPLY, FROM_BO))
    upload("all.mbox", box)
    called()
    erase(ANA, officer)
    again = upload("all.mbox", box + mbox(email("Something new.")))
    assert (again.added, len(again.repeated), again.erased) == ([], 1, 2)
    assert Refusal.objects.get(source="Messages").count == 2
    assert not upload("call.vtt", CALL.encode(), ACME, "2025-06-01").added
    quoting = "Ask ana@acme.example.\n\nOn 3 May 2024 10:00, Ana Jennings <ana@acme.example> wrote:\n> My ocelot."
    assert texts(mailed(quoting, FROM_BO)) == ["Ask [removed]."]
    assert texts(mailed(f"Old news:\n> {HERS}", FROM_BO)) == ["Old news:"]
    assert tables_holding(*PRIVATE, "ana@acme") == set()


def test_a_namesakes_message_stays(acme, officer):
    describe("person:other", name="Ana Jennings", email="ana@other.example")
    theirs = mailed("My own pelican.", "Ana Jennings <ana@other.example>")
    mailed(HERS)
    erase(ANA, officer)
    assert (list(Message.objects.all()), texts(theirs)) == ([theirs], ["My own pelican."])


def test_a_restriction_hides_and_gives_back(acme, agent, officer, signed_in):
    path = f"/messages/{mailed(HERS).id}/"
    request = restrict(by=officer, subject=ANA)
    assert signed_in(agent).get(path).status_code == 404
    assert upload("new.eml", email("New.")).erased == 1
    lift_restriction(request_id=request.id, by=officer)
    assert "narwhal" in signed_in(agent).get(path).text


def test_one_message_is_removed_with_its_quotations_and_claims(acme, agent, officer, signed_in):
    own, reply = mailed(HERS), mailed(REPLY, FROM_BO)
    later = mailed("We have 7310 seats.", FROM_BO, date="5 Mar 2025 10:00 +0000")
    accepted(own, "promise", agent)
    assert [accepted(message, "seats", agent) for message in (own, later)] == ["added", "confirmed"]
    decide("end", ACME, "promise", values(ACME, "promise")[0], at="2025-04-01")
    request = blocked(own, officer)
    assert "narwhal" not in everything_shown(signed_in(agent), acme)
    assert finished(request).receipt
    assert tables_holding("narwhal") == set()
    assert (len(texts(reply)), Subject.objects.filter(key=ANA).exists()) == (1, True)
    assert upload("one.eml", email(HERS)).erased == 1
    assert accepted(later, "seats", agent) == "added"
    assert_beliefs_are_fresh()


def test_a_database_from_before_the_removal_removes_it_again(acme, officer):
    message, _ = mailed(HERS), mailed(REPLY, FROM_BO)
    with transaction.atomic():  # The ledger is not rolled back.
        blocked(message, officer)
        transaction.set_rollback(True)
    assert not Request.objects.exists()
    assert not asked("narwhal").citations
    finished(Request.objects.get())
    assert tables_holding("narwhal") == set()


def test_a_repeat_goes_without_the_claim_that_it_repeated(acme, agent, officer):
    first, hers = mailed("We have 55 seats.", FROM_BO), mailed("We have 55 seats.", date="5 Mar 2025 10:00 +0000")
    for message in (first, hers):
        accepted(message, "seats", agent)
    record = proposed(hers)["seats"].id
    erase(ANA, officer)
    assert "55" in values(ACME, "seats")
    assert tables_holding(record) == set()


def test_a_repeat_that_outlived_its_original_still_goes_with_its_own_message(acme, agent, officer):
    sent = [
        mailed(f"We have {seats} seats.", date=f"{day} Mar 2025 10:00 +0000")
        for day, seats in ((1, 55), (9, 55), (5, 66))
    ]
    for message in sent:
        accepted(message, "seats", agent)
    finished(blocked(sent[0], officer))
    assert (proposed(sent[1])["seats"].state, "55" in values(ACME, "seats")) == ("accepted", True)
    finished(blocked(sent[1], officer))
    assert not Claim.objects.filter(value="55").exists()


def test_a_share_that_the_purge_left_holds_the_receipt_back(acme, officer):
    mailed(HERS)
    mailed(f"So:\n> {HERS}", FROM_BO)
    request = purged(approved(ANA, officer))
    share = next(id for kind, id in current_screen().things if kind == "participant")
    Participant.objects.create(id=share, message=Message.objects.get(), role="quoted")
    assert list(failures(verified(request))) == ["thing:participant"]


def test_a_worker_that_commits_after_an_erasure_is_refused(acme, officer, monkeypatch):
    [message] = upload("one.eml", email("Ana Jennings is our champion. We have 55 seats.", FROM_BO)).added
    read = running._read
    with monkeypatch.context() as patch, pytest.raises(Overtaken):
        patch.setattr(running, "_read", lambda *details: (read(*details), erase(ANA, officer))[0])
        running.extract(message.id)
    assert not Proposal.objects.exists()
    running.extract_waiting()
    assert (list(proposed(message)), tables_holding("jennings")) == (["seats"], set())


def test_a_model_never_sees_a_blocked_person_and_the_receipt_lists_what_it_saw(acme, officer, model):
    model.reply = '{"facts": []}'
    mailed("Ana Jennings was here.", FROM_BO)
    [call] = upload("call.vtt", CALL.encode(), ACME, "2025-03-05").added
    request = approved(ANA, officer)
    running.extract(call.id)
    assert "pelican" in model.contexts[1]
    assert not any(word in model.contexts[1].lower() for word in PRIVATE)
    assert any("was sent some of this data" in line for line in finished(request).unresolved)


def test_their_export_has_their_words(acme, officer):
    called()
    export = str(export_of(request=file_erasure(by=officer, subject=BO), by=officer))
    assert "pelican" in export and "walrus" not in export
