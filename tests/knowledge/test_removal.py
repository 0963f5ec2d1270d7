"""DOC-17 is removed and DOC-18 is the control. The drill has the four ways in which it could come back."""

import threading

import pytest
from django.db import connection

from claimbook.drill.stand_in import echo
from erasure.receipts import receipt_of
from gate.errors import Conflict, NotFound
from gate.screen import current_screen
from knowledge.answers import conversations
from knowledge.documents.reading import find_document
from knowledge.models import Conversation, Dispatch, Document
from tests.erasing import finished, tables_holding
from tests.knowledge.library import AMBER, VIOLET, add, asked, blocked, cited

QUESTION = "What is the return window?"


@pytest.fixture(autouse=True)
def documents(db, model):
    model.reply = echo
    add("DOC-17", VIOLET)
    add("DOC-18", AMBER)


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
        return echo(chat)

    model.reply = approve_meanwhile
    answer = asked(QUESTION, conversation=Conversation(user=officer))
    [(dispatch_id, request)] = removals
    assert ["violet" in context for context in model.contexts] == [True, False]
    assert "violet" not in answer.answer
    assert tables_holding("violet") == {"knowledge_wording"}
    finished(request)
    [line] = [line for line in request.unresolved if "in flight" in line]
    assert str(dispatch_id) in line
