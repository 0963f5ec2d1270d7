import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from handoff.handoffs.sending import hand_off
from tests.facts import ACME, describe, say, values
from tests.support.browser import assert_accessible

SOON = timezone.localdate() + timedelta(days=41)


@pytest.fixture
def acme(live_server):
    describe("person:ben", name="Ben Okoro", works_at=ACME, title="COO")
    facts = {"owner": "Marek Lindqvist", "arr": 120_000, "seats": 240, "champion": "person:ben", "goal": "One schedule"}
    account = describe(ACME, name="Acme Corp", renewal_date=str(SOON), **facts)
    describe(ACME, "Billing", seats=255, renewal_date=str(SOON + timedelta(days=17)))
    return account


def test_a_whole_handoff(acme, browse, agent, second_agent):
    page = browse(second_agent, f"/records/{acme.id}/")
    page.get_by_text("Add a promise").click()
    page.get_by_label("What did we promise?").fill("Send the report")
    page.get_by_label("Due", exact=True).fill("2020-03-12")
    page.get_by_role("button", name="Add the promise").click()
    page.get_by_role("link", name="Hand off", exact=True).click()
    page.get_by_label("Hand to").select_option(label="Dana Whitlock")
    page.get_by_label("The first thing to know").fill("They hate surprises.")
    page.get_by_role("button", name="Send the handoff").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Waiting")
    say(ACME, "arr", 130_000)

    browse(agent, "/notices/").get_by_role("button", name="Open", exact=True).click()
    for told in ("They hate surprises.", "COO, champion", "One schedule", "Marek Lindqvist · due 12 Mar 2020"):
        expect(page.get_by_text(told)).to_be_visible()
    expect(page.get_by_role("row", name="ARR $120,000 $130,000")).to_be_visible()
    accept = page.get_by_role("button", name="Accept")
    expect(accept).to_be_disabled()
    with page.expect_response(lambda reply: "/checklist/" in reply.url):
        page.get_by_label("Move the recurring meetings").check()
    page.get_by_role("button", name=re.compile("Use this.*255")).click()
    expect(page.get_by_role("heading", name="1 to settle")).to_be_visible()
    page.get_by_role("button", name=re.compile("Carry over.*Renewal date")).click()
    accept.click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Accepted")
    expect(page.get_by_label("Move the recurring meetings")).to_be_checked()
    assert (values(ACME, "owner"), values(ACME, "seats")) == (["Dana Whitlock"], ["255"])

    page.get_by_role("link", name="Next actions").click()
    page.get_by_role("button", name="Kept").click()
    expect(page.get_by_text("Send the report")).to_have_count(0)
    page.get_by_label("Snooze or dismiss").click()
    page.get_by_role("button", name="Snooze for a week").click()
    expect(page.get_by_role("heading", name="Nothing calls for action")).to_be_visible()
    assert values(ACME, "promise") == []


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 375)])
def test_pages_are_accessible_and_fit(acme, browse, agent, second_agent, scheme, width):
    say(ACME, "promise", "Send the report (due 12 Mar 2020)")
    others = [describe(f"account:{name}", name=name, owner="marek", health="Red").id for name in "bcd"]
    notes = {"receiver": agent, "top_things": ["Call first."], "checklist": ["Introduce"], "by": second_agent}
    book = hand_off(account_ids=[acme.id, others[0]], **notes).get_absolute_url()
    single = hand_off(account_ids=[others[1]], **notes).get_absolute_url()
    say(ACME, "arr", 130_000)
    page = browse(agent)
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    paths = [book, f"{book}contests/", f"{book}accounts/{acme.id}/", f"{single}?told=1", "/handoffs/"]
    paths += [f"/{path}/?owner={second_agent.id}" for path in ("actions", "handoffs/new")]
    for path in [*paths, f"/records/{acme.id}/", f"/records/{acme.id}/dossier/"]:
        browse(agent, path)
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path


def test_empty_pages_say_what_to_do(browse, agent):
    bare = describe(ACME, name="Acme Corp")
    for path, heading in {
        "/handoffs/": "No handoffs yet",
        "/handoffs/new/": "Nothing to hand off",
        "/actions/": "You own no accounts",
        f"/records/{bare.id}/hand-off/": "There is nobody to hand to",
        f"/records/{bare.id}/dossier/": "Open promises",
    }.items():
        page = browse(agent, path)
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
        assert_accessible(page)


def test_a_full_dossier_prints_on_one_page(acme, browse, auditor):
    wordy = [f"{number} {'A sentence of ordinary length, as people write them. ' * 3}" for number in range(9)]
    describe(ACME, promise=wordy, goal=wordy, risk=wordy, note=wordy, plan="Pro", health="Red", industry="Retail")
    for number in range(9):
        describe(
            f"person:{number}", name=f"Person {number}", works_at=ACME, title="Buyer", email=f"{number}@acme.example"
        )
    describe(ACME, plan="Enterprise", health="Amber", arr=130_000)
    page = browse(auditor, f"/records/{acme.id}/dossier/")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1
