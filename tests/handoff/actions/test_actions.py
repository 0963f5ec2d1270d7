from datetime import timedelta

import pytest
from django.utils import timezone

from access.models import AuditEntry
from claims.models import Decision
from handoff.actions.listing import actions_for
from handoff.actions.models import ActionMark
from tests.erasing import approved
from tests.facts import ACME, decide, describe, say, values
from tests.imports.importing import load  # noqa: F401
from tests.pages import read, statements, words


def in_days(days):
    return str(timezone.localdate() + timedelta(days=days))


@pytest.fixture
def acme(db):
    describe("person:ben", observed_at=in_days(-200), name="Ben Okoro", works_at=ACME)
    return describe(ACME, observed_at=in_days(-200), name="Acme", owner="Dana Whitlock", champion="person:ben")


def advice(account):
    return {action.advice.title: action.advice.reason for action in actions_for([account.id]) if action.state == "open"}


def mark(client, account, choice):
    [action] = actions_for([account.id])
    return client.post(f"/records/{account.id}/actions/", {"basis": action.basis, "choice": choice})


def test_a_quiet_account_calls_for_nothing(acme):
    describe(ACME, renewal_date=in_days(200), health="Green", promise=["Call", f"Visit (due {in_days(8)})"], plan="Pro")
    say(ACME, "plan", "Team", "billing")
    assert advice(acme) == {}


def test_a_renewal_is_near_and_its_date_contested(acme):
    say(ACME, "renewal_date", in_days(41))
    say(ACME, "renewal_date", in_days(300), "billing")
    [(title, reason)] = advice(acme).items()
    assert (title, reason.count(" or ")) == ("Settle the renewal date", 1)
    assert "may be due in 41 days" in reason

    decide("settle", ACME, "renewal_date", in_days(41))
    say(ACME, "risk", "Budget freeze")
    assert advice(acme) == {"Prepare the renewal": "It is due in 41 days. Still open as a risk: “Budget freeze”."}


@pytest.mark.parametrize(("days", "titles"), [(-5, ["Find out whether they renewed"]), (-61, []), (61, [])])
def test_a_renewal_date_that_has_passed_is_raised_for_a_while(acme, days, titles):
    say(ACME, "renewal_date", in_days(days))
    assert list(advice(acme)) == titles


def test_contested_terms_matter_before_a_renewal(acme):
    describe(ACME, renewal_date=in_days(80), arr=100, seats=5)
    describe(ACME, "billing", arr=200, seats=6)
    assert list(advice(acme).values()) == ["Sources disagree on ARR, Seats, and the renewal is due in 80 days."]


def test_the_champion_left(acme):
    say("person:ben", "works_at", "account:rival", valid_from=in_days(-3))
    assert "Ben Okoro, the champion, has not worked there since" in advice(acme)["Find a new champion"]
    assert [label for label, _ in actions_for([acme.id])[0].links] == ["Champion", "Works at"]
    decide("end", ACME, "champion", "person:ben", at=in_days(-2))
    assert "Nobody has taken over" in advice(acme)["Find a new champion"]


def test_a_champion_who_always_worked_elsewhere_has_not_left(acme):
    describe("person:consultant", works_at="account:agency")
    say(ACME, "champion", "person:consultant")
    assert advice(acme) == {}


@pytest.mark.parametrize(
    ("before", "after", "renews_in", "titles"),
    [
        ("Green", "Amber", 80, ["Find out why health fell"]),
        ("Green", "Amber", 200, []),
        ("Green", "Red", 200, ["Find out why health fell"]),
        ("Red", "Amber", 80, []),
        ("Red", "Red", 80, ["Agree a recovery plan"]),
        ("Green", "Purple", 80, []),
    ],
)
def test_health(acme, before, after, renews_in, titles):
    say(ACME, "renewal_date", in_days(renews_in))
    say(ACME, "health", before, observed_at=in_days(-50))
    say(ACME, "health", after, observed_at=in_days(-5))
    assert list(advice(acme)) == titles


def test_a_stale_fact_matters_before_a_renewal_until_a_source_repeats_it(acme):
    say(ACME, "health", "Green", observed_at=in_days(-120))
    assert advice(acme) == {}
    say(ACME, "renewal_date", in_days(80))
    assert "Health was last seen 4 months ago" in advice(acme)["Check what may be out of date"]
    say(ACME, "health", "Green")
    assert advice(acme) == {}


@pytest.mark.parametrize(
    ("snapshot", "last_row", "stale"),
    [(True, "acme,Green", False), (False, "acme,Green", False), (False, "acme,", True), (False, "other,Red", True)],
)
def test_an_import_that_repeats_a_fact_keeps_it_fresh(acme, load, snapshot, last_row, stale):  # noqa: F811
    mapping = f'snapshot = {str(snapshot).lower()}\nkind = "account"\nkey = "Id"\n[columns]\nHealth = "health"\n'
    say(ACME, "renewal_date", in_days(80))
    load("Id,Health", "acme,Green", mapping=mapping, on=in_days(-120))
    assert list(advice(acme)) == ["Check what may be out of date"]
    load("Id,Health", last_row, mapping=mapping, on=in_days(-1))
    assert bool(advice(acme)) == stale


def test_doing_an_overdue_promise_keeps_it(acme, agent, signed_in):
    say(ACME, "promise", f"Send the report (owner: Marek, due {in_days(-2)})")
    assert advice(acme) == {"Keep or move an overdue promise": "“Send the report” was due 2 days ago. Marek owns it."}
    mark(signed_in(agent), acme, "done")
    assert (values(ACME, "promise"), Decision.objects.get().reason, advice(acme)) == ([], "Kept.", {})


@pytest.mark.parametrize(("choice", "tab"), [("done", "done"), ("dismiss", "dismissed"), ("month", "snoozed")])
def test_a_marked_action_is_back_on_news_and_not_on_a_repeat(acme, agent, signed_in, choice, tab):
    client = signed_in(agent)
    say(ACME, "renewal_date", in_days(20))
    assert "Prepare the renewal" in read(client, acme)
    mark(client, acme, choice)
    say(ACME, "renewal_date", in_days(20))
    assert "Prepare the renewal" not in client.get("/actions/").text
    assert f"{tab.capitalize()} by Dana Whitlock" in words(client.get("/actions/", {"show": tab}).text)
    assert AuditEntry.objects.filter(action__startswith="action.", subject_id=acme.id).count() == 1

    say(ACME, "renewal_date", in_days(25))
    assert "Acme Prepare the renewal It is due in 25 days." in words(client.get("/actions/").text)


def test_a_snooze_runs_out_and_a_mark_can_be_taken_back(acme, agent, signed_in):
    client = signed_in(agent)
    say(ACME, "renewal_date", in_days(20))
    mark(client, acme, "week")
    assert (advice(acme), str(ActionMark.objects.get().until)) == ({}, in_days(7))
    ActionMark.objects.update(until=in_days(0))
    assert advice(acme)
    mark(client, acme, "dismiss")
    assert not advice(acme)
    mark(client, acme, "reopen")
    assert advice(acme)


def test_bad_requests_change_nothing(acme, agent, signed_in):
    client, path = signed_in(agent), f"/records/{acme.id}/actions/"
    say(ACME, "renewal_date", in_days(20))
    assert client.post(path, {"basis": "1", "choice": "done"}).status_code == 409
    assert mark(client, acme, "never").status_code == 400
    assert (client.get("/actions/?show=x").status_code, client.get("/actions/?owner=x").status_code) == (400, 404)
    sent = {"basis": actions_for([acme.id])[0].basis, "choice": "reopen", "next": "//elsewhere.example/"}
    assert client.post(path, sent).url == "/actions/"
    assert not ActionMark.objects.exists()


def test_a_blocked_champion_is_not_named(acme, officer):
    say("person:ben", "works_at", "account:rival", valid_from=in_days(-3))
    say(ACME, "promise", f"Call Ben Okoro (due {in_days(-1)})")
    assert len(advice(acme)) == 2
    approved("person:ben", officer)
    assert advice(acme) == {}


def test_the_list_is_of_one_owner_most_urgent_first_and_its_queries_do_not_grow(acme, agent, second_agent, signed_in):
    client = signed_in(agent)

    def add(number):
        key = f"account:{number}"
        describe(key, observed_at=in_days(-120), owner="dana", renewal_date=in_days(70), health="Green")
        say(key, "promise", f"Call (due {in_days(-1)})")

    def queries():
        with statements() as sent:
            page = client.get("/actions/").context["page"]
        return len(sent), [action.advice.urgency for action in page]

    add(0)
    queries()
    few, _ = queries()
    for number in range(1, 6):
        add(number)
    assert queries() == (few, [1] * 6 + [3] * 6)
    assert "You own no accounts" in signed_in(second_agent).get("/actions/").text
    assert len(signed_in(second_agent).get("/actions/", {"owner": agent.id}).context["page"]) == 12


def test_a_promise_is_listed_for_its_owner_on_a_colleagues_account(client, agent):
    client.force_login(agent)
    promises = [f"{what} (owner: {who}, due {in_days(-1)})" for what, who in [("Call", "DANA"), ("Visit", "Danae")]]
    describe("account:brio", name="Brio", owner="Marek", renewal_date=in_days(9), promise=promises)
    assert [action.advice.reason for action in client.get("/actions/").context["page"]] == [
        "“Call” was due yesterday. DANA owns it."
    ]
