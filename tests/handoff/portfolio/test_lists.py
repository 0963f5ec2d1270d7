import pytest

from claims.merging import merge_subjects
from handoff.portfolio import listing
from tests.facts import decide, describe, say
from tests.portfolio import listed, token


@pytest.fixture(autouse=True, params=["gathered", "walked"])
def either_plan(request, monkeypatch):
    monkeypatch.setattr(listing, "FEW", 1000 if request.param == "gathered" else 1)


@pytest.fixture
def client(signed_in, agent):
    then = {"observed_at": "2025-01-01"}
    describe("account:a", name="Acme", plan="Pro", arr="900", renewal_date="2031-03-01", owner="DANA  whitlock", **then)
    describe("account:b", name="Brio", plan="Basic", arr="10000", renewal_date="2031-02-01", owner="marek", **then)
    describe("account:c", name="cask", plan="Pro", arr="2000", owner="dana@staff.example", **then)
    describe("account:d", name="Dune", observed_at="2025-06-01")
    describe("person:ana", name="Ana Silva", works_at="account:a", **then)
    return signed_in(agent)


@pytest.mark.parametrize(
    ("sort", "order"),
    [
        ("name", "Acme Brio cask Dune"),
        ("-name", "Dune cask Brio Acme"),
        ("arr", "Acme cask Brio Dune"),
        ("-arr", "Brio cask Acme Dune"),
        ("renewal", "Brio Acme cask Dune"),
        ("plan", "Brio Acme cask Dune"),
    ],
)
def test_sorts_by_value_with_blanks_last(client, sort, order):
    assert listed(client, sort=sort) == order.split()


def test_mine_are_those_whose_owner_folds_to_my_name_username_or_address(client, signed_in, second_agent):
    assert listed(client, mine=1) == ["Acme", "cask"]
    assert listed(signed_in(second_agent), mine=1) == ["Brio"]


def test_filters_combine(client):
    assert listed(client, plan=token("pro"), sort="-arr") == ["cask", "Acme"]
    assert listed(client, plan=token("pro"), renews="2031-03") == ["Acme"]
    assert listed(client, renews="30", at="2031-01-15", sort="renewal") == ["Brio"]
    assert listed(client, renews="past", at="2031-02-15") == ["Brio"]
    assert listed(client, plan="gone") == []


def test_a_contested_account_is_listed_once_with_every_value(client):
    say("account:a", "arr", "50000", "billing")
    assert listed(client, sort="-arr") == ["Acme", "Brio", "cask", "Dune"]
    assert listed(client, sort="arr") == ["Acme", "cask", "Brio", "Dune"]
    assert listed(client, contested=1) == ["Acme"]
    assert listed(client, sort="-contests") == ["Acme", "Dune", "cask", "Brio"]
    assert listed(client, sort="contests") == ["Brio", "cask", "Dune", "Acme"]
    assert "$900 or $50,000" in client.get("/accounts/").text


def test_either_side_of_a_contest_meets_a_filter(client):
    say("account:b", "renewal_date", "2031-03-20", "billing")
    assert listed(client, renews="2031-02", sort="renewal") == ["Brio"]
    assert listed(client, renews="2031-03", sort="renewal") == ["Acme", "Brio"]


def test_reads_on_both_time_axes(client):
    before = say("account:d", "health", "Green")["recorded_at"].isoformat()
    say("account:a", "arr", "99000", valid_from="2025-05-01")
    assert listed(client, sort="-arr", at="2025-04-01") == ["Brio", "cask", "Acme"]
    assert listed(client, sort="-arr", at="2025-07-01") == ["Acme", "Brio", "cask", "Dune"]
    assert listed(client, sort="-arr", at="2025-07-01", known_at=before) == ["Brio", "cask", "Acme", "Dune"]
    assert listed(client, known_at="2025-07-01") == []


def test_a_pinned_address_keeps_showing_the_same_list(client):
    known_at = client.get("/accounts/").context["pinned_at"].isoformat()
    say("account:a", "name", "Zenith")
    assert (listed(client)[0], listed(client, known_at=known_at)[0]) == ("Brio", "Acme")


def test_merged_keys_are_listed_once_from_the_merge_on(client):
    duplicate, head = describe("account:e", "billing", seats="4"), describe("account:a")
    before = say("account:d", "health", "Green")["recorded_at"].isoformat()
    merge_subjects(duplicate_id=duplicate.id, into_id=head.id, by=None)
    assert listed(client) == ["Acme", "Brio", "cask", "Dune"]
    assert listed(client, known_at=before) == ["Acme", "Brio", "cask", "Dune", "e"]


def test_an_account_of_which_nothing_holds_is_left_out(client):
    decide("suppress", "account:d", "name", "Dune")
    assert listed(client) == ["Acme", "Brio", "cask"]


def test_people_include_those_known_only_from_another_record(client):
    say("account:a", "champion", "person:ben")
    assert listed(client, "/people/") == ["Ana Silva", "ben"]


def test_pages_join_up_across_ties_and_blanks(client):
    for number in range(60):
        describe(f"account:n{number}", name=f"N{number}", **({"plan": "Pro"} if number % 2 else {}))
    first, second = (listed(client, sort="-plan", page=page) for page in (1, 2))
    assert (len(first), len(second), len({*first, *second})) == (50, 14, 64)


@pytest.mark.parametrize("query", ["sort=seats", "renews=2031-13", "renews=soon", "at=never", "page=0", "format=pdf"])
def test_a_wrong_address_is_refused(client, query):
    assert client.get(f"/accounts/?{query}").status_code == 400
