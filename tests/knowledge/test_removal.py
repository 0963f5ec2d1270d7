"""DOC-17 is removed and DOC-18 is the control. Each check is also run with its guard taken out, and must then fail."""

import threading
from contextlib import suppress

import pytest
from django.db import connection, transaction

from erasure.receipts import receipt_of
from gate import ledger
from gate.errors import Conflict, NotFound
from gate.screen import current_screen
from knowledge.answers import cache, conversations
from knowledge.documents import publishing
from knowledge.documents.markup import Extracted
from knowledge.documents.reading import find_document
from knowledge.language_model import Overtaken
from knowledge.models import Conversation, Dispatch, Document
from tests.erasing import finished, tables_holding
from tests.facts import when
from tests.knowledge.library import AMBER, VIOLET, add, asked, blocked, cited

QUESTION = "What is the return window?"


@pytest.fixture(autouse=True)
def documents(db, model):
    model.reply = lambda chat: chat[-1]["content"]  # It repeats whatever it was shown.
    add("DOC-17", VIOLET)
    add("DOC-18", AMBER)


def warm_cache(officer, model):
    asked(QUESTION)
    blocked("DOC-17", officer)
    return asked(QUESTION).answer


def late_ingestion(officer, model):
    later = {"title": "Late", "read": lambda: Extracted(f"{VIOLET} Again."), "valid_from": when("2021-01-01")}
    draft = publishing.prepare_version(key="DOC-17", **later)
    finished(blocked("DOC-17", officer))
    with suppress(Conflict):
        publishing.publish(draft, by=None)
    asked(QUESTION)
    return model.contexts[-1]


def reopened_conversation(officer, model):
    talk = Conversation(user=officer)
    asked(QUESTION, conversation=talk)
    blocked("DOC-17", officer)
    turns = conversations.turns_of(talk, current_screen())
    with suppress(Overtaken):  # Without the guard, admission still refuses to send the turn.
        asked("How many days for goods?", conversation=talk)
    return model.contexts[-1] + "".join(turn.answer.answer for turn in turns if turn.answer)


def restored_database(officer, model):
    with transaction.atomic():
        finished(blocked("DOC-17", officer))
        transaction.set_rollback(True)  # The database is as it was before, and the ledger is not.
    asked(QUESTION)
    return model.contexts[-1]


GUARDS = {
    restored_database: (ledger, "is_level"),
    warm_cache: (cache, "is_current"),
    late_ingestion: (publishing, "check_registry"),
    reopened_conversation: (conversations, "may_be_reopened"),
}


@pytest.mark.parametrize("guarded", [True, False])
@pytest.mark.parametrize("check", GUARDS)
def test_the_removed_document_comes_back_only_without_the_guard(check, guarded, officer, model, monkeypatch):
    if not guarded:
        monkeypatch.setattr(*GUARDS[check], lambda *_: True)
    seen = check(officer, model)
    assert "amber" in seen
    assert ("violet" not in seen) is guarded


def test_a_removal_leaves_nothing_but_the_registry_and_a_receipt(officer, model):
    talk = Conversation(user=officer)
    asked("How many days is amber?", conversation=talk)
    asked("How many days is violet?", conversation=talk)
    asked("Is amber a demo?", conversation=talk)  # worded with the turn before it in view
    request = blocked("DOC-17", officer)
    with pytest.raises(NotFound):
        find_document("DOC-17")
    assert tables_holding("violet") == {"knowledge_wording", "knowledge_turn", "knowledge_cachedanswer"}
    finished(request)
    assert tables_holding("violet", "DOC-17") == set()
    assert sorted(Document.objects.values_list("status", "generation")) == [("active", 1), ("removed", 2)]
    assert [bool(turn.answer) for turn in conversations.turns_of(talk, current_screen())] == [True, False, False]
    assert "127.0.0.1 was sent some of this data" in str(receipt_of(request_id=request.id, by=officer))
    with pytest.raises(Conflict, match="cannot be added again"):
        add("DOC-17", VIOLET)
    assert add("DOC-17", "Something else.").number == 1


def test_words_that_another_document_shares_stay_with_it(officer):
    add("copy", VIOLET, title="Doc-17")
    finished(blocked("DOC-17", officer))
    assert cited("violet") == [("copy", 1)]


@pytest.mark.django_db(transaction=True)
def test_a_request_in_flight_is_on_the_receipt_and_its_reply_is_dropped(officer, model):
    removals = []

    def approve_meanwhile(chat):
        if not removals:
            assert threading.current_thread() is not threading.main_thread()
            removals.append((Dispatch.objects.get().id, blocked("DOC-17", officer)))
            connection.close()
        return chat[-1]["content"]

    model.reply = approve_meanwhile
    answer = asked(QUESTION, conversation=Conversation(user=officer))
    [(dispatch_id, request)] = removals
    assert ["violet" in context for context in model.contexts] == [True, False]
    assert "violet" not in answer.answer
    assert tables_holding("violet") == {"knowledge_wording"}
    finished(request)
    [line] = [line for line in request.unresolved if "in flight" in line]
    assert str(dispatch_id) in line
