"""A real browser: `page` is a fresh window, and a test fails if any of its pages reports an error."""

import shutil

import pytest

QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def chromium_on_path():
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@pytest.fixture(scope="session")
def browser(servers):
    from playwright.sync_api import sync_playwright

    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright leaves an event loop on this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        with playwright.chromium.launch(executable_path=chromium_on_path(), args=QUIET_FLAGS) as chromium:
            yield chromium


@pytest.fixture
def page(browser):
    errors = []

    def note(message):
        # A refusal such as a 403 or 404 page is for the test to judge; a missing script or stylesheet is not.
        refused = message.text.startswith(("Failed to load resource", "Response Status Error Code 4"))
        missing_asset = message.text.startswith("Failed") and "/static/" in message.location["url"]
        if message.type == "error" and (missing_asset or not refused):
            errors.append(f"{message.text} ({message.location['url']})")

    with browser.new_context(viewport={"width": 1280, "height": 900}, timezone_id="UTC", locale="en-US") as context:
        context.set_default_timeout(20_000)
        context.on("console", note)
        context.on("weberror", lambda event: errors.append(str(event.error)))
        context.on("response", lambda reply: reply.status == 500 and errors.append(f"500 from {reply.url}"))
        yield context.new_page()
    assert errors == []


def assert_accessible(page):
    assert not (report := violations_on(page)), report


def violations_on(page):
    """A report of anything that axe-core finds wrong with the page as it is now, or an empty text."""
    from axe_playwright_python.sync_playwright import Axe

    # Preloading fetches stylesheets and media by script, which tells nothing more about our pages.
    results = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    return results.generate_report() if results.violations_count else ""
