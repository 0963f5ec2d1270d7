from datetime import timedelta

from django.urls import reverse

from claims.margins import apply_new_margins
from claims.models import Predicate, Source
from tests.erasing import approved
from tests.facts import ACME, assert_beliefs_are_fresh, describe, say, values

PLAN = {"label": "Plan", "applies_to": "account", "epsilon": "10"}


def save_plan(client, **changes):
    return client.post(f"/settings/fields/{Predicate.objects.get(name='plan').id}/", PLAN | changes)


def test_an_admin_adds_a_field_by_its_label(signed_in, admin):
    signed_in(admin).post("/settings/fields/new/", {"label": "Go-live date", "type": "date"})
    say(ACME, "go_live_date", "2026-03-01")
    assert Predicate.objects.get(name="go_live_date").label == "Go-live date"


def test_allowed_values_aliases_and_staleness(signed_in, admin):
    save_plan(signed_in(admin), allowed="Pro = professional, PRO-2\n\nTeam", stale_after="30")
    say(ACME, "plan", "Professional")
    assert (values(ACME, "plan"), Predicate.objects.get(name="plan").stale_after) == (["Pro"], timedelta(days=30))


def test_one_spelling_cannot_stand_for_two_values(signed_in, admin):
    response = save_plan(signed_in(admin), allowed="Pro = paid\nTeam = PAID")
    assert "stands for two" in response.text
    assert Predicate.objects.get(name="plan").allowed == {}


def test_a_new_margin_reaches_old_contests_and_spares_the_past(signed_in, admin):
    say(ACME, "plan", "Pro", confidence=0.85)
    known_at = say(ACME, "plan", "Team", "desk")["recorded_at"]
    save_plan(signed_in(admin), epsilon="2.5")
    apply_new_margins()
    assert (values(ACME, "plan"), values(ACME, "plan", known_at=known_at)) == (["Pro"], ["Pro", "Team"])
    assert not Predicate.objects.filter(epsilon_pending=True).exists()
    assert_beliefs_are_fresh()


def test_billing_owns_arr(signed_in, admin):
    say(ACME, "arr", 100, "crm")
    say(ACME, "arr", 200, "billing")
    arr, billing = Predicate.objects.get(name="arr"), Source.objects.get(name="billing")
    signed_in(admin).post(f"/settings/fields/trust/{billing.id}/", {"confidence": "", f"field-{arr.id}": "95"})
    say(ACME, "arr", 200, "billing")
    assert values(ACME, "arr") == ["200"]


def test_a_blocked_person_is_named_by_no_source_or_allowed_value(signed_in, api, admin, agent, officer):
    describe("person:ana", "Sheet of Ana Quillfeather", name="Ana Quillfeather")
    Predicate.objects.filter(name="plan").update(allowed={"Deal with Ana Quillfeather": []})
    client = signed_in(admin)
    paths = [reverse("claims:fields"), reverse("claims:source_trust", args=[Source.objects.get().id])]
    paths.append(reverse("claims:field", args=[Predicate.objects.get(name="plan").id]))
    claims = [{"subject": ACME, "predicate": "plan", "value": "Pro", "source": "crm"}]

    def naming():
        replies = [*map(client.get, paths), api(agent).post("/claims", claims=claims)]
        return ["Quillfeather" in reply.text for reply in replies]

    assert all(naming())
    approved("person:ana", officer)
    assert not any(naming())
