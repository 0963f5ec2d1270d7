import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from access.audit import audit
from access.first_admin import first_admin_path
from access.notices import notify
from access.tokens import create_token
from tests.access.steps import PASSWORD, with_password
from tests.support.browser import assert_accessible

PHONE = {"width": 375, "height": 740}


def fetch_with_htmx(page, path):
    page.evaluate("path => { htmx.ajax('GET', path, {target: 'main'}).catch(() => {}) }", path)


def test_signing_in_and_out(live_server, page, auditor):
    with_password(auditor)
    page.goto(live_server.url)
    assert_accessible(page)
    page.get_by_label("Username or e-mail").fill("audrey")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Audit log")
    expect(page.locator("nav [aria-current]")).to_have_text("Audit log")
    expect(page.get_by_role("link", name="Users")).to_have_count(0)
    page.locator("aside summary").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


@pytest.mark.parametrize(("scheme", "size"), [("light", {"width": 1280, "height": 900}), ("dark", PHONE)])
def test_pages_are_accessible_and_fit(browse, admin, scheme, size):
    create_token(user=admin, by=admin, label="Nightly sync")
    notify(admin, "A handoff waits for you.", "/")
    audit("fact.ended", by=admin, subject_id=7)
    for path in ("users/", f"users/{admin.pk}/", "tokens/", "installation/", "../audit/", "../notices/", "nowhere/"):
        page = browse(admin)
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        browse(admin, f"/settings/{path}")
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], path


def test_on_a_phone_the_sidebar_opens_from_a_button(browse, admin):
    page = browse(admin, "/notices/")
    page.set_viewport_size(PHONE)
    expect(page.get_by_role("link", name="Users")).to_be_hidden()
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Users").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Users")


def test_a_failed_htmx_request_says_why(browse, agent):
    page = browse(agent, "/notices/")
    fetch_with_htmx(page, "/settings/users/")
    expect(page.get_by_role("alert")).to_contain_text("This needs the admin role.")
    Session.objects.all().delete()
    fetch_with_htmx(page, "/notices/")
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended.")
    page.get_by_role("link", name="Sign in again").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_htmx_leaves_nothing_in_the_browsers_storage(browse, admin):
    page = browse(admin, "/settings/users/")
    page.evaluate("htmx.ajax('GET', '/settings/users/?q=Adaeze', {target: 'main', select: 'main > *', push: 'true'})")
    page.wait_for_url("**q=Adaeze")
    assert page.evaluate("JSON.stringify([localStorage, sessionStorage])") == "[{},{}]"


def test_slash_goes_to_search_except_while_typing(browse, admin):
    page = browse(admin, "/settings/tokens/")
    page.get_by_label("What is it for?").press_sequentially("in/out")
    expect(page.get_by_label("What is it for?")).to_have_value("in/out")
    page.get_by_role("heading", level=1).click()
    page.keyboard.press("/")
    page.keyboard.type("acme\n")
    page.wait_for_url("**?q=acme")


def test_the_first_admin_is_offered_the_browsers_time_zone(live_server, browser):
    with browser.new_context(timezone_id="Europe/Lisbon") as context:
        page = context.new_page()
        page.goto(live_server.url + first_admin_path())
        expect(page.get_by_label("Time zone")).to_have_value("Europe/Lisbon")
