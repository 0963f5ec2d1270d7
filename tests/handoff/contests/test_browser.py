from playwright.sync_api import expect

from tests.facts import ACME, say, values
from tests.support.browser import assert_accessible


def test_the_inbox_is_worked_by_keyboard(browse, billing, agent):
    page = browse(agent, "/contests/")
    contests = page.locator(".contest")
    assert_accessible(page)
    for key in "jjk2":
        page.keyboard.press(key)
    expect(contests.nth(0)).to_contain_text("Acme: Plan is Enterprise")
    expect(contests.nth(1)).to_be_focused()
    assert values(ACME, "plan") == ["Enterprise"]
    assert_accessible(page)

    page.keyboard.press("u")
    expect(contests.nth(0)).to_be_focused()
    assert values(ACME, "plan") == ["Enterprise", "Pro"]
    page.keyboard.press("1")
    expect(contests.nth(1)).to_be_focused()
    assert values(ACME, "plan") == ["Pro"]

    say(ACME, "seats", "8", "Sheet")
    page.keyboard.press("1")
    expect(page.locator("#failure")).to_contain_text("has changed since your page showed it")


def test_bulk_settling_says_what_it_will_do_and_does_that(browse, billing, agent):
    page = browse(agent, "/contests/?field=2")
    page.get_by_role("link", name="Settle many").click()
    page.get_by_label("In favour of").select_option(label="Billing")
    expect(page.get_by_role("heading", name="Billing would win 3 contests")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Cask").uncheck()
    page.get_by_label("Trust Billing for Plan").check()
    page.get_by_role("button", name="Settle in favour of Billing").click()
    expect(page.get_by_text("Settled 2 contests. That source is now trusted for Plan.")).to_be_visible()
    expect(page.locator(".contest")).to_contain_text(["Cask"])
    assert values(ACME, "plan") == ["Enterprise"]
