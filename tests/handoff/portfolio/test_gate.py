"""A blocked person is in no list, count, search, file or contest; an erased one is not in the search index."""

from uuid import uuid4

import pytest

from claims.built_in import BuiltIn
from erasure.approval import approve
from erasure.requests import file_value_removal
from gate.personal_data import Target
from handoff.portfolio import listing
from handoff.portfolio.search_index import entries_in_reach
from tests.erasing import approved, erase, finished, tables_holding
from tests.facts import ACME, describe, say
from tests.portfolio import found, listed, token

PAGES = [
    "/accounts/",
    "/accounts/totals/",
    "/accounts/?format=csv",
    "/people/",
    "/people/?format=json",
    "/search/?q=acme",
    "/contests/",
]


@pytest.fixture
def client(signed_in, agent):
    describe("person:ana", name="Ana Jennings", email="ana.jennings@acme.example", title="CTO", works_at=ACME)
    describe("person:bo", name="Bo Lindgren", email="bo@acme.example", title="Aide to Ana Jennings")
    describe(ACME, name="Acme", arr="100", champion="person:ana", owner="Ana Jennings", health="Ana Jennings left")
    describe(ACME, "billing", champion="person:bo", owner="Dana")
    say("person:ana", "title", "CEO", "billing")
    return signed_in(agent)


def naming(client):
    return [path for path in PAGES if b"jennings" in client.get(path).getvalue().lower()]


@pytest.mark.parametrize("few", [1, 1000])
def test_a_block_hides_them_everywhere(client, officer, monkeypatch, few):
    monkeypatch.setattr(listing, "FEW", few)
    assert naming(client) == PAGES
    assert client.get("/contests/").context["total"] == 3
    approved("person:ana", officer)
    assert naming(client) == []
    assert found("jennings") == found("person:ana") == []
    assert listed(client, "/people/") == ["Bo Lindgren"]
    assert listed(client, contested=1) == listed(client, owner=token("ana jennings")) == []
    assert client.get("/contests/").context["total"] == client.get("/accounts/totals/").context["totals"].contests == 0
    assert "Dana or another value" in client.get("/accounts/").text


def test_a_value_that_is_being_removed_leaves_the_totals_and_the_search(client, agent, officer):
    describe("account:b", name="Hunter Secret", arr="900")
    assert found("secret")
    removals = [
        approve(request_id=file_value_removal(by=agent, subject="account:b", **value).id, by=officer)
        for value in ({"predicate_id": BuiltIn.ARR, "fact": "USD 900"}, {"predicate_id": 1, "fact": "hunter secret"})
    ]
    assert str(client.get("/accounts/totals/").context["sums"].total) == "$100"
    assert found("secret") == []
    finished(removals[1])
    assert tables_holding("hunter") == set()


def test_an_erasure_takes_their_words_out_of_the_index_and_leaves_shared_ones(client, officer):
    describe("person:other", name="Ana Costa")
    assert found("jenings") == ["Ana Jennings"]
    erase("person:ana", officer)
    assert tables_holding("jennings") == set()
    assert (found("aan"), found("acme")[0]) == (["Ana Costa"], "Acme")


@pytest.mark.parametrize("name", ["Ana Jennings", "Suharto"])
def test_a_namesake_in_the_index_does_not_hold_up_the_receipt(db, officer, name):
    describe("person:one", name=name)
    describe("person:two", name=name)
    assert found(name) == [name, name]
    erase("person:one", officer)
    assert found(name) == [name]


def test_the_same_words_in_another_order_do_not_hold_up_the_receipt(db, officer):
    describe("person:one", name="Wei Chen")
    describe("person:two", name="Chen Wei")
    assert found("wei chen") == ["Wei Chen", "Chen Wei"]
    erase("person:one", officer)
    assert found("wei chen") == ["Chen Wei"]


def test_a_second_purge_finds_nothing_in_the_index(db, officer):
    ana = describe("person:ana", name="Ana Jennings")
    target = Target(uuid4(), subjects=frozenset([ana.id]))
    assert len(entries_in_reach(target)) == 1
    erase("person:ana", officer)
    assert entries_in_reach(target) == []
