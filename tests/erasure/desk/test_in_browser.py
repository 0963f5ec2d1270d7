import io
import json
from datetime import date

from django.db import connection
from playwright.sync_api import expect
from pypdf import PdfReader

from erasure.models import Receipt
from erasure.requests import file_erasure
from gate.signing import check_document
from tests.desk import ADDRESS, ANA, SHARED_TEXT, ana, at, namesake
from tests.erasing import tables_holding
from tests.facts import values
from tests.support.browser import assert_accessible

PATIENCE = 60_000  # Only ends a test that would otherwise hang.


def approve(page):
    page.get_by_label("Identity check").fill("Replied from the address on file")
    page.get_by_label("Type ERASE to confirm").fill("ERASE")
    page.get_by_role("button", name="Erase this person").click()


def downloaded(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link).click()
    return download.value.path().read_bytes()


def test_from_a_request_by_name_to_a_receipt(worker, browse, agent, officer):
    ana()
    namesake()
    page = browse(agent, at("new"))
    page.get_by_label("Name").fill("ana silva")
    page.get_by_label("Received on").fill("2025-03-31")
    assert_accessible(page)
    page.get_by_role("button", name="File the request").click()
    page.get_by_label("Head of IT").check()
    assert_accessible(page)
    page.get_by_role("button", name="File the request").click()
    expect(page.get_by_text("due on 30 Apr 2025")).to_be_visible()

    browse(officer, "/")
    expect(page.get_by_role("row", name="Ana Silva")).to_contain_text("30 Apr 2025")
    assert_accessible(page)
    page.get_by_role("link", name="Ana Silva").click()
    page.get_by_role("link", name="Review and approve").click()
    expect(page.locator("#reach")).to_contain_text("Their facts5")
    page.get_by_label("Treat it as theirs everywhere").check()
    page.get_by_label(SHARED_TEXT).check()
    assert_accessible(page)
    approve(page)

    expect(page.locator("#status")).to_have_text("Verified", timeout=PATIENCE)
    expect(page.get_by_role("listitem").filter(has_text="Every column").last).to_contain_text("Passed")
    assert "silva" not in page.content().lower()
    assert_accessible(page)
    assert tables_holding(ADDRESS, "single sign-on") == set()
    assert values("account:borealis", "note") == [SHARED_TEXT]

    page.get_by_role("link", name="Open the receipt").click()
    assert_accessible(page)
    assert len(PdfReader(io.BytesIO(page.pdf(format="Letter"))).pages) == 1
    receipt = downloaded(page, "Signed JSON")
    assert check_document(receipt, key_pem=downloaded(page, "Public key"))["approved_by"] == "priya"
    assert json.loads(receipt)["dates"]["due_on"] == date(2025, 4, 30).isoformat()


def test_a_survivor_withholds_the_receipt_until_it_is_gone(worker, browse, agent, officer):
    ana()
    request = file_erasure(by=agent, subject=ANA)
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE forgotten_copy AS SELECT %s::text AS address", [ADDRESS])
        try:
            page = browse(officer, at("approve", request))
            approve(page)
            expect(page.get_by_role("alert")).to_contain_text("It is still in forgotten_copy", timeout=PATIENCE)
            expect(page.locator("#status")).to_have_text("Incomplete")
            expect(page.get_by_role("link", name="Open the receipt")).to_have_count(0)
            assert page.request.get(f"{page.url}receipt.json").status == 404
            assert not Receipt.objects.exists()
            assert_accessible(page)
            cursor.execute("DELETE FROM forgotten_copy")
            page.get_by_role("button", name="Try again now").click()
            expect(page.get_by_role("link", name="Open the receipt")).to_be_visible(timeout=PATIENCE)
        finally:
            cursor.execute("DROP TABLE forgotten_copy")


def test_approval_and_progress_need_no_javascript(worker, browser, browse, live_server, agent, officer):
    ana()
    request = file_erasure(by=agent, subject=ANA)
    with browser.new_context(java_script_enabled=False, storage_state=browse(officer).context.storage_state()) as plain:
        page = plain.new_page()
        page.goto(live_server.url + at("approve", request))
        approve(page)
        expect(page.get_by_role("link", name="Open the receipt")).to_be_visible(timeout=PATIENCE)
