import pytest
from django.utils import timezone

from access.models import AuditEntry
from claims.models import Claim, Decision, Subject
from tests.facts import ACME, assert_beliefs_are_fresh, decide, describe, history_size, say, values
from tests.pages import confirm, filled, link, preview, read, words


@pytest.fixture
def menu(client, acme):
    """`menu("Plan", "It changed")` is the address of that item in the field's menu."""

    def address(field, item, query=""):
        return link(client.get(f"/records/{acme.id}/{query}").text, item, after=f"<dt>{field}</dt>")

    return address


def why(client, acme, query=""):
    return client.get(f"/records/{acme.id}/fields/2/{query}").text


def test_the_effect_is_told_first_and_nothing_is_kept_until_it_is_confirmed(client, menu):
    address, before = menu("Plan", "It is wrong, keep it down"), (history_size(), AuditEntry.objects.count())
    shown = words(preview(client, address, since="2025-03-01", value="Team"))
    assert "From 10 Jan 2025 until 1 Mar 2025, Plan will still show “Pro”." in shown
    assert "From 1 Mar 2025 on, Plan will show “Team” instead of “Pro” (CRM)." in shown
    assert (history_size(), AuditEntry.objects.count()) == before
    confirm(client, address, since="2025-03-01", value="Team", reason="They told me")
    assert (values(ACME, "plan", "2025-02-01"), values(ACME, "plan")) == (["Pro"], ["Team"])
    assert {decision.reason for decision in Decision.objects.all()} == {"They told me"}


def test_what_was_edited_after_its_effect_was_shown_is_shown_again(client, menu):
    address = menu("Plan", "It changed")
    response = client.post(address, filled(preview(client, address, value="Team")) | {"value": "Max"})
    assert "will show “Max”" in words(response.text)
    assert values(ACME, "plan") == ["Pro"]


@pytest.mark.parametrize(
    "rival",
    [
        {"confidence": 0.99, "observed_at": "2025-01-20"},
        {"observed_at": "2025-06-01"},
        {"valid_from": "2025-06-01"},
        {"valid_from": "2025-03-01"},
    ],
)
def test_the_teams_change_takes_effect_whatever_sources_said_and_is_undone_whole(client, menu, rival):
    say(ACME, "industry", "Mining", "Billing", **rival)
    after = confirm(client, menu("Industry", "It changed"), value="Retail", since="2025-03-01")
    assert values(ACME, "industry") == values(ACME, "industry", "2025-03-01") == ["Retail"]
    confirm(client, link(after, "Undo"))
    assert values(ACME, "industry") == ["Mining"]
    assert_beliefs_are_fresh()


def test_an_added_value_with_an_end_overrules_a_rival_only_until_then(client, acme):
    say(ACME, "industry", "Mining", confidence=0.99, valid_from="2025-01-01")
    confirm(client, f"/records/{acme.id}/do/add/?field=9", value="Retail", since="2025-03-01", until="2025-04-01")
    assert [values(ACME, "industry", f"2025-0{month}-15") for month in (2, 3, 4)] == [
        ["Mining"],
        ["Retail"],
        ["Mining"],
    ]


def test_an_addition_that_will_be_contested_says_so(client, acme):
    say(ACME, "industry", "Mining", "CRM", observed_at="2025-06-01")
    shown = words(preview(client, f"/records/{acme.id}/do/add/?field=9", value="Retail", since="2025-03-01"))
    assert "From 1 Jun 2025 on, Industry will be contested between “Mining” (CRM) and “Retail” (Dana" in shown


@pytest.mark.parametrize(
    ("item", "typed", "then"),
    [
        ("It changed", {"value": "Retail"}, ["Retail"]),
        ("It stopped being true", {}, []),
        ("It is wrong, keep it down", {"value": "Retail"}, ["Retail"]),
        ("Correct a period", {"value": "Retail"}, ["Retail"]),
    ],
)
def test_today_reaches_a_value_first_seen_earlier_today(client, menu, item, typed, then):
    say(ACME, "industry", "Mining")
    seen = timezone.now()
    confirm(client, menu("Industry", item), **typed)
    assert values(ACME, "industry") == then
    was_wrong = item in ("It is wrong, keep it down", "Correct a period")
    assert values(ACME, "industry", seen) == (["Retail"] if was_wrong else ["Mining"])


def test_a_correction_ends_at_the_next_known_change(client, menu):
    say(ACME, "plan", "Max", "CRM", observed_at="2025-05-05T14:30")
    address = menu("Plan", "Correct a period", "?at=2025-02-01")
    assert filled(client.get(address).text).items() >= {"since": "2025-01-10", "until": "2025-05-05"}.items()
    confirm(client, address, value="Team")
    assert [values(ACME, "plan", f"2025-05-05T14:{minute}") for minute in (29, 30)] == [["Team"], ["Max"]]


def test_one_of_many_values_changes_alone(client, menu):
    describe(ACME, observed_at="2025-01-01", domain="old.example")
    address = menu("Domain", "It changed")
    describe(ACME, observed_at="2025-01-01", domain=["old.example", "kept.example"])
    shown = words(preview(client, address, value="https://www.new.example/about"))
    assert "will show “new.example” instead of “old.example”" in shown
    confirm(client, address, value="new.example")
    assert values(ACME, "domain") == ["kept.example", "new.example"]


@pytest.mark.parametrize("action", ["suppress", "end"])
def test_a_value_that_is_still_sent_can_be_used_after_all(client, acme, action):
    decide(action, ACME, "plan", "Pro", **{"at" if action == "end" else "since": "2025-02-01"})
    decide("correct", ACME, "plan", "Team", valid_from="2025-02-01")
    say(ACME, "plan", "Pro", "CRM")
    confirm(client, link(client.get(f"/records/{acme.id}/").text, "Use it"))
    assert values(ACME, "plan") == ["Pro"]
    assert "still sends" not in read(client, acme)


def test_lift_and_retract_from_the_why_page(client, acme):
    decide("suppress", ACME, "plan", "Pro")
    assert "Undo" not in words(confirm(client, link(why(client, acme), "Stop keeping it down")))
    assert values(ACME, "plan") == ["Pro"]
    confirm(client, link(why(client, acme), "Retract"), reason="Wrong account")
    assert values(ACME, "plan") == []
    assert "CRM said “Pro” Taken back" in words(why(client, acme))


def test_refusals_keep_the_form_and_change_nothing(client, acme, menu):
    decide("suppress", ACME, "plan", "Free")
    ended, changed, before = menu("Plan", "It stopped being true"), menu("Plan", "It changed"), history_size()
    assert "The end is at or before the start" in preview(client, ended, at="2024-01-01")
    assert "The year must be between" in preview(client, ended, at="0001-01-01")
    assert "That value is suppressed" in preview(client, changed, value="free")
    assert "already has" in preview(client, changed, value=" PRO ")
    assert "errorlist" in preview(client, f"/records/{acme.id}/do/add/?field=4", value="many")
    assert history_size() == before


def test_a_form_opened_from_a_stale_page_is_refused(client, menu):
    address = menu("Plan", "It changed")
    sent = filled(preview(client, address, value="Team"))
    say(ACME, "plan", "Max", "CRM")
    assert "Plan has changed since your page showed it" in client.post(address, sent).text
    assert values(ACME, "plan") == ["Max"]


def test_wrong_addresses(client, acme, menu):
    other = describe("account:other", plan="Max")
    address = menu("Plan", "It stopped being true")
    wrong = {
        address.replace(f"/{acme.id}/", f"/{other.id}/"): 404,
        address.replace("field=2", "field=1"): 404,
        address.replace("field=2", "field=99999999999"): 404,
        address.replace("entry=", "entry=zz"): 404,
        address.replace("/end/", "/explode/"): 404,
        f"{address}&known_at=2025-01-01": 400,
        f"/records/{acme.id}/settle/?field=2": 405,
        f"/records/{10**30}/": 404,
    }
    assert {path: client.get(path).status_code for path in wrong} == wrong
    assert "needs a value" in preview(client, f"/records/{acme.id}/do/end/?field=2")


def test_a_champion_is_picked_by_name_and_namesakes_must_be_told_apart(client, acme):
    describe("person:ben", name="Ben Okoro")
    for key, title in (("person:ana", "CTO"), ("person:ana2", "Buyer")):
        describe(key, name="Ana Silva", title=title)
    address = f"/records/{acme.id}/do/add/?field=8"
    confirm(client, address, value="ben okoro")
    assert values(ACME, "champion") == ["person:ben"]
    html = preview(client, address, value="Ana Silva")
    assert "Ana Silva · Buyer" in html
    assert "What this will do" not in html
    stamp = filled(html.replace('type="radio"', 'type="text"'))["value_choice"].partition(":")[0]
    confirm(client, address, value="Ana Silva", value_choice=f"{stamp}:{Subject.objects.get(key='person:ana2').id}")
    assert values(ACME, "champion") == ["person:ana2"]


def test_a_champion_who_is_not_here_yet_is_added_once(client, acme):
    address = f"/records/{acme.id}/do/add/?field=8"
    choice = filled(preview(client, address, value="Zoe Quill").replace('type="radio"', 'type="text"'))["value_choice"]
    assert "Zoe Quill Champion" in words(confirm(client, address, value="Zoe Quill", value_choice=choice))
    assert Subject.objects.filter(kind="person").count() == 1


def test_new_accounts_and_people(client, agent, second_agent):
    assert '<option value="Marek Lindqvist">' in client.get("/accounts/new/").text
    assert "errorlist" in client.post("/accounts/new/", {"name": "Bolt", "arr": "lots"}).text
    assert not Subject.objects.exists()
    bolt = client.post("/accounts/new/", {"name": "Bolt", "arr": "EUR 9,500"}, follow=True).text
    assert "€9,500" in bolt
    address = link(bolt, "Add a person")
    person = client.post(address, filled(client.get(address).text) | {"name": "Ida Voss", "title": "CFO"}, follow=True)
    assert "Ida Voss CFO at Bolt" in words(person.text)
    assert set(Claim.objects.values_list("source__name", "submitted_by")) == {("Team", agent.id)}
    hint = client.post("/accounts/new/", {"name": "Bolt"}, headers={"HX-Request": "true"}).text
    assert "Already here with a similar name: Bolt" in words(hint)
    assert Subject.objects.count() == 2
