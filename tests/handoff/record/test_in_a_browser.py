"""The moments that these pages exist for, in Chromium."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from claims.known_time import pretend_known_at
from tests.facts import ACME, decide, describe, say, values, when
from tests.support.browser import assert_accessible

pytestmark = pytest.mark.django_db(transaction=True)


def day(offset):
    return (timezone.now() + timedelta(days=offset)).date().isoformat()


def test_an_agent_takes_an_account_over_and_settles_its_contest(browse, agent, acme):
    describe("person:ben", name="Ben Okoro", title="Head of Platform", works_at=ACME)
    describe(ACME, "CRM", renewal_date=day(41), champion="person:ben", promise="Send the security review")
    say(ACME, "renewal_date", day(58), "Billing")
    say(ACME, "plan", "Enterprise", "Billing", valid_from=day(-3))
    page = browse(agent, f"/records/{acme.id}/")
    panel, summary = page.get_by_role("region", name="Handoff"), page.locator(".summary")
    expect(summary).to_contain_text(re.compile("renews .+ or "))
    expect(page.get_by_role("region", name="People")).to_contain_text(re.compile("Ben Okoro.*Head of Platform", re.S))
    expect(panel).to_contain_text("Renewal date is contested")
    expect(page.get_by_role("region", name="Promises")).to_contain_text("Send the security review")
    expect(panel).to_contain_text("Plan: Pro → Enterprise")
    assert_accessible(page)

    page.evaluate("window.samePage = true")
    panel.get_by_role("listitem").filter(has_text="CRM, seen").get_by_role("button", name="Use this").click()
    expect(summary).to_contain_text("renews in 41 days")
    expect(panel).to_contain_text("nothing to settle")
    assert page.evaluate("window.samePage")
    expect(page.get_by_role("main")).to_be_focused()

    page.get_by_role("link", name="Undo").click()
    expect(page.get_by_text("will be contested between")).to_be_visible()
    page.get_by_role("button", name="Take it back").click()
    expect(panel).to_contain_text("Renewal date is contested")


def test_the_crm_is_wrong_again_and_one_fix_holds(browse, agent, acme):
    page = browse(agent, f"/records/{acme.id}/")
    page.get_by_label("Change Plan").click()
    page.get_by_role("link", name="It is wrong, keep it down").click()
    page.get_by_label("Wrong since when?").fill("2025-03-01")
    page.get_by_label("What is right?").fill("Enterprise")
    page.get_by_label("Why, in your own words").fill("They upgraded and the CRM never heard")
    expect(page.get_by_text("Plan will show “Enterprise” instead of “Pro”")).to_be_visible()
    expect(page.get_by_text("until 1 Mar 2025, Plan will still show “Pro”")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("status")).to_contain_text("kept down")

    for _ in range(3):
        say(ACME, "plan", "Pro", "CRM")
    page.reload()
    expect(page.locator(".summary")).to_have_text("Enterprise")
    expect(page.get_by_role("region", name="Handoff")).to_contain_text("sent 3× since")
    page.get_by_role("region", name="Facts").get_by_role("link", name="Enterprise").click()
    expect(page.get_by_text("They upgraded and the CRM never heard").first).to_be_visible()
    assert_accessible(page)


def test_a_champion_is_chosen_as_the_name_is_typed(browse, agent, acme):
    for key, title in (("person:ana", "CTO"), ("person:ana2", "Buyer")):
        describe(key, name="Ana Silva", title=title)
    page = browse(agent, f"/records/{acme.id}/")
    page.get_by_role("link", name="Add a fact").click()
    page.get_by_role("link", name="Champion").click()
    page.get_by_role("textbox", name="Champion").fill("ana sil")
    page.get_by_label("Ana Silva · Buyer").check()
    expect(page.get_by_text("Champion will show “Ana Silva”")).to_be_visible()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("status")).to_contain_text("Added")
    assert values(ACME, "champion") == ["person:ana2"]


def test_an_auditor_reads_march_as_it_was_known_in_march(browse, agent, auditor):
    with pretend_known_at(when("2025-01-10")):
        acme = describe(ACME, "CRM", name="Acme", plan="Pro")
    with pretend_known_at(when("2025-04-02")):
        decide("correct", ACME, "plan", "Enterprise", valid_from="2025-03-01", by=agent, reason="Contract found late")
    page = browse(auditor, f"/records/{acme.id}/timeline/")
    plan = page.locator(".lane", has_text="Plan").locator("> div")
    page.get_by_label("True on", exact=True).fill("2025-03-12")
    page.get_by_role("button", name="Show").click()
    expect(plan).to_contain_text("Enterprise")
    expect(page.get_by_role("region", name="History")).to_contain_text("Dana Whitlock corrected it to “Enterprise”")

    page.get_by_label("As known on", exact=True).fill("2025-03-12")
    page.get_by_role("button", name="Show").click()
    expect(plan).to_contain_text("Pro")
    expect(page.get_by_role("status").first).to_contain_text("as known on 12 Mar 2025, 00:00 UTC")
    assert_accessible(page)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.get_by_role("link", name="Cite", exact=True).click()
    expect(page.locator("#link")).to_contain_text(f"/records/{acme.id}/?at=2025-03-12&known_at=2025-03-12")
    page.get_by_role("link", name="Open").click()
    expect(page.get_by_role("region", name="Facts")).to_contain_text("first seen 10 Jan 2025 · CRM")
    expect(page.get_by_role("main")).not_to_contain_text("Enterprise")
