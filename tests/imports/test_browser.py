"""The wizard in a real browser, with a real worker."""

import pytest
from playwright.sync_api import expect

from imports.models import Import
from tests.facts import values
from tests.imports.clicking import SAMPLES, upload_in_browser
from tests.support.browser import assert_accessible


def checked(page):
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_from_an_export_to_facts_and_back(browse, admin, worker, tmp_path, width, scheme):
    export = tmp_path / "report.csv"
    export.write_text((SAMPLES / "salesforce-report.csv").read_text().replace("$4,800.50", "ask Tom"))
    page = browse(admin)
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    for path in ("/sources/", "/imports/new/"):
        checked(browse(admin, path))
    upload_in_browser(page, export, source="")
    checked(page)
    page.get_by_label("Import Notes as").select_option(label="Leave out")
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("Just now").check()
    page.get_by_label("Mia Novak").select_option(label="Adaeze Moreau")
    checked(page)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("mark")).to_have_text("ask Tom")
    checked(page)

    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Done", timeout=90_000)
    checked(page)
    account = "account:001x0000002aBcDAAU"
    assert (values(account, "owner"), values(account, "note")) == (["Adaeze Moreau"], [])

    page.get_by_text("Undo", exact=True).click()
    page.get_by_role("button", name="Undo this import").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Undone", timeout=90_000)
    source = Import.objects.get().source_id
    for path in ("/sources/", f"/sources/{source}/", f"/sources/{source}/syncs/s3/"):
        checked(browse(admin, path))


def test_a_total_shows_only_the_menus_that_bear_on_it(browse, admin):
    page = browse(admin, "/imports/new/")
    upload_in_browser(page, SAMPLES / "stripe-subscriptions.csv")
    checked(page)
    first = page.locator(".rollup").first
    expect(first.get_by_label("Billing period in")).to_be_visible()
    first.get_by_label("Is", exact=True).select_option(label="The number of rows")
    expect(first.get_by_label("Billing period in")).to_be_hidden()
