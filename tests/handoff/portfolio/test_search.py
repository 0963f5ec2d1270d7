import pytest

from claims.merging import merge_subjects
from handoff.portfolio import search_index
from handoff.portfolio.search import search
from handoff.tasks import index_for_search
from tests.facts import decide, describe, say
from tests.portfolio import found


@pytest.fixture(autouse=True)
def cast(db):
    describe("account:0015g00000AbCdE", name="Acme Corp", domain="acme.example", observed_at="2025-01-01")
    describe("account:north", name="Northwind Traders")
    describe("account:tokyo", name="東京海上商事")
    describe("person:ana", name="Ana Sílva", email="a.silva@acme.example")
    describe("person:ben", name="Benedict Okonkwo-Hale")


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("acme", "Acme Corp"),
        ("amce", "Acme Corp"),
        ("acne corp", "Acme Corp"),
        ("N", "Northwind Traders"),
        ("0015g00000AbCdE", "Acme Corp"),
        ("account:north", "Northwind Traders"),
        ("trad", "Northwind Traders"),
        ("nortwhind tradrs", "Northwind Traders"),
        ("northwynde", "Northwind Traders"),
        ("silva ana", "Ana Sílva"),
        ("A.Silva@acme.example", "Ana Sílva"),
        ("ben okonkwo h", "Benedict Okonkwo-Hale"),
        ("海上", "東京海上商事"),
    ],
)
def test_finds_the_best_first(text, best):
    assert found(text)[0] == best


@pytest.mark.parametrize("text", ["", "zebra", "acme zebra", "%", "' & !:* \\", "ß" * 200, "person:"])
def test_finds_nothing_where_nothing_fits(text):
    assert found(text) == []


def test_keeps_to_a_kind():
    assert found("acme") == ["Acme Corp", "Ana Sílva"]
    assert found("acme", kind="person") == ["Ana Sílva"]


def test_a_former_name_finds_the_new_one_and_says_so():
    assert found("zenith") == []
    say("account:0015g00000AbCdE", "name", "Zenith")
    [hit] = search(text="corp").hits
    assert (hit.name, hit.found_by, hit.matched) == ("Zenith", "Former name", "Acme Corp")
    assert found("zenth") == ["Zenith"]


def test_a_suppressed_name_finds_nobody():
    assert found("traders")
    decide("suppress", "account:north", "name", "Northwind Traders")
    assert found("traders") == []


def test_a_merged_key_finds_its_head_once():
    duplicate = describe("account:cus_991", "billing", name="Northwind Traders")
    merge_subjects(duplicate_id=duplicate.id, into_id=describe("account:north").id, by=None)
    assert [hit.key for hit in search(text="northwind").hits] == ["account:north"]
    assert [hit.key for hit in search(text="cus_991").hits] == ["account:north"]


def test_a_backlog_is_left_to_the_worker_and_hides_no_subject(monkeypatch):
    monkeypatch.setattr(search_index, "_SMALL_BACKLOG", 2)
    monkeypatch.setattr(search_index, "_BATCH", 2)
    assert not search(text="traders").is_thorough
    assert (found("northw"), found("ben"), found("traders")) == (["Northwind Traders"], ["Benedict Okonkwo-Hale"], [])
    index_for_search()
    assert search(text="traders").is_thorough
    assert found("traders") == ["Northwind Traders"]


def test_the_page_lists_hits_and_refuses_too_long_a_search(signed_in, auditor):
    client = signed_in(auditor)
    assert "Northwind Traders" in client.get("/search/", {"q": "nortwind"}).text
    assert client.get("/search/", {"q": "x" * 201}).status_code == 400
    assert client.get("/search/", {"q": "x", "kind": "robot"}).status_code == 400
