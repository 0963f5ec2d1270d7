"""Goes through the wizard as a browser without JavaScript does: each form is sent as the page drew it."""

from html.parser import HTMLParser
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from imports.mapping import read_mapping
from imports.models import Draft, Import
from imports.working import advance

SAMPLES = Path(__file__).with_name("samples")


class _Inputs(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.values, self.labelled, self.open = {}, {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        it = dict(attributes)
        if tag in ("select", "textarea"):
            self.open, self.labelled[it.get("aria-label")] = it["name"], it["name"]
            self.values.update({it["name"]: ""} if tag == "textarea" else {})
        elif tag == "option" and self.open and ("selected" in it or self.open not in self.values):
            self.values[self.open] = it["value"]
        elif tag == "input" and "name" in it and (it["type"] not in ("radio", "checkbox") or "checked" in it):
            self.values[it["name"]] = it.get("value", "on" if it["type"] == "checkbox" else "")

    def handle_data(self, text):
        if self.open and self.lasttag == "textarea":
            self.values[self.open] += text.removeprefix("\n")

    def handle_endtag(self, tag):
        self.open = None if tag in ("select", "textarea") else self.open


class Wizard:
    def __init__(self, client):
        self.client = client

    def upload(self, content, name="export.csv", source="CRM"):
        if isinstance(content, Path):
            content, name = content.read_bytes(), content.name
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return self._land(self.client.post("/imports/new/", {"file": file, "source": source}, follow=True))

    def open(self, path):
        return self._land(self.client.get(path, follow=True))

    def step(self, name):
        return self.open(f"/imports/new/{self.draft.id}/{name}/")

    def send(self, menus=None, **changes):
        """`menus` are named by their labels."""
        inputs = _Inputs(self.text)
        changes |= {inputs.labelled[label]: value for label, value in (menus or {}).items()}
        return self._land(self.client.post(self.path, inputs.values | changes, follow=True))

    def previewed(self, menus=None, **details):
        return self.send(menus, action="details").send(**{"taken": "now"} | details)

    def imported(self, menus=None, **details):
        self.previewed(menus, **details).send()
        assert self.path.startswith("/sources/imports/"), self.text
        return worked(Import.objects.latest("id"))

    @property
    def draft(self):
        return Draft.objects.latest("id")

    @property
    def mapping(self):
        return read_mapping(self.draft.mapping)

    @property
    def counts(self):
        return self.draft.preview["counts"]

    def _land(self, response):
        self.status, self.path = response.status_code, response.request["PATH_INFO"]
        self.text = response.text.partition("<main")[2]
        return self


@pytest.fixture
def wizard(signed_in, admin):
    return Wizard(signed_in(admin))


def worked(run):
    """What a worker does on being woken."""
    advance(source_id=run.source_id)
    run.refresh_from_db()
    return run


def stored_files():
    return default_storage.listdir("imports")[1] if default_storage.exists("imports") else []


def upload_in_browser(page, file, source="CRM"):
    page.get_by_label("Drop an export here").set_input_files(file)
    page.get_by_label("Source").fill(source)
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url("**/columns/")
