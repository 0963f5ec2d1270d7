from datetime import timedelta

import pytest
from django.utils import timezone

from claims.built_in import BuiltIn
from claims.merging import merge_subjects
from tests.facts import ACME, describe, say, values


def inbox(client, **query):
    return [f"{it.subject.name} {it.predicate}" for it in client.get("/contests/", query).context["page"]]


def first_form(client, text, **query):
    context = client.get("/contests/", query).context
    contest = context["page"].rows[0]
    [side] = [side for side in contest.sides if side.text == text]
    return {"contest": contest.id, "claim": side.claim, "seen_at": context["seen_at"].isoformat()}


def test_orders_by_arr_field_and_nearness_of_renewal(client):
    assert inbox(client) == ["Acme Plan", "Acme Seats", "Brio Plan", "Brio Seats", "Cask Plan"]
    say("account:brio", "renewal_date", str(timezone.localdate() + timedelta(days=5)))
    assert inbox(client) == ["Acme Plan", "Brio Plan", "Acme Seats", "Brio Seats", "Cask Plan"]


def test_filters_by_owner_and_field(client):
    assert inbox(client, mine=1) == ["Brio Plan", "Brio Seats"]
    assert inbox(client, field=BuiltIn.SEATS.value) == ["Acme Seats", "Brio Seats"]


def test_each_side_names_its_sources_also_through_a_merge(client):
    merge_subjects(duplicate_id=describe("account:cus_1", "Stripe", plan="Pro").id, into_id=describe(ACME).id, by=None)
    sides = client.get("/contests/").context["page"].rows[0].sides
    assert {side.text: side.sources for side in sides} == {"Pro": "CRM and Stripe", "Enterprise": "Billing"}


def test_one_click_settles(client):
    assert client.post("/contests/settle/?mine=1", first_form(client, "Enterprise")).url == "/contests/?mine=1"
    assert values(ACME, "plan") == ["Enterprise"]
    assert "Acme Plan" not in inbox(client)


def test_settles_a_reference(client):
    describe("person:ben", name="Ben")
    say(ACME, "champion", "person:ana")
    say(ACME, "champion", "person:ben", "Billing")
    client.post("/contests/settle/", first_form(client, "Ben", field=BuiltIn.CHAMPION.value))
    assert values(ACME, "champion") == ["person:ben"]


def test_news_since_the_page_refuses_it(client):
    form = first_form(client, "Enterprise")
    say(ACME, "plan", "Starter", "Sheet")
    assert client.post("/contests/settle/", form).status_code == 409
    assert len(values(ACME, "plan")) == 3


def test_an_auditor_reads_but_cannot_settle(client, signed_in, auditor):
    assert "Use this" in client.get("/contests/").text
    assert "Use this" not in signed_in(auditor).get("/contests/").text
    assert signed_in(auditor).post("/contests/settle/", first_form(client, "Pro")).status_code == 403


@pytest.mark.parametrize(
    ("wrong", "status"),
    [({"contest": "x"}, 400), ({"contest": "9-9"}, 409), ({"claim": "zz"}, 404), ({"seen_at": ""}, 400)],
)
def test_a_wrong_form_changes_nothing(client, wrong, status):
    assert client.post("/contests/settle/", first_form(client, "Pro") | wrong).status_code == status
    assert len(values(ACME, "plan")) == 2
