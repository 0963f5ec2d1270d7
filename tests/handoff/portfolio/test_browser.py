from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from tests.facts import ACME, describe, say
from tests.support.browser import assert_accessible


def test_charts_arrive_and_filter_the_list(browse, agent):
    page = browse(agent, "/accounts/")
    expect(page.get_by_role("heading", name="No accounts yet")).to_be_visible()
    assert_accessible(page)
    describe(ACME, name="Acme", arr="100", health="Green", renewal_date=str(timezone.localdate() + timedelta(days=40)))
    describe("account:b", name="Brio", arr="50", health="Red", plan="Pro")
    say(ACME, "arr", "120", "billing")
    page.reload()
    expect(page.locator(".stat").first).to_contain_text("$150 – $170")
    assert_accessible(page)
    names = page.locator("tbody th")
    page.get_by_role("link", name="$100 – $120, 1 account").click()
    expect(names).to_have_text(["Acme"])
    page.go_back()
    page.get_by_label("Plan").select_option(label="Pro")
    expect(names).to_have_text(["Brio"])


def test_search_answers_as_you_type(browse, agent):
    ana = describe("person:ana", name="Ana Silva", title="CTO")
    page = browse(agent, "/people/")
    assert_accessible(page)
    page.keyboard.press("/")
    page.keyboard.press("Enter")
    page.get_by_label("Name, e-mail address or key").press_sequentially("slIva")
    expect(page.locator(".hits a")).to_contain_text(["Ana Silva"])
    assert_accessible(page)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/records/{ana.id}/")


def test_after_back_the_filters_match_the_list(browse, agent):
    describe("account:brio", name="Brio", plan="Bespoke")
    page = browse(agent, "/accounts/")
    page.locator("select[name=plan]").select_option(label="Bespoke")
    page.wait_for_url("**plan=*")
    page.go_back()
    expect(page.locator("select[name=plan]")).to_have_value("")
