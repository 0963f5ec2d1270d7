"""What left Claimbook as a file before the approval is on the receipt."""

import re
from pathlib import Path

from claims.models import Subject
from erasure import downloads
from imports.models import Import, ImportProblem
from tests.erasing import approved, finished
from tests.erasure.test_removal import as_import
from tests.facts import ACME, describe, say

IMPERSONAL = {"audit_log.exported"}


def test_every_download_that_the_audit_log_notes_is_accounted_for():
    root = Path(downloads.__file__).parents[1]
    packages = [folder.parent for folder in root.glob("*/personal_data.py")]
    source = "".join(file.read_text() for package in packages for file in package.rglob("*.py"))
    logged = set(re.findall(r'audit\(\s*"([\w.]*(?:export|download)[\w.]*)"', source))
    assert logged == {*downloads.OF_A_RECORD, *downloads.OF_MANY_RECORDS, downloads.BAD_ROWS, *IMPERSONAL}


def test_the_receipt_lists_the_downloads_that_may_hold_them_and_no_others(ana, agent, officer, signed_in):
    client, acme, other = signed_in(agent), Subject.objects.get(key=ACME), describe("account:other", name="Other")
    say("person:ana", "works_at", ACME)
    as_import(7)
    ImportProblem.objects.create(run=Import.objects.get(), row=2, cause="No key.", cells={"Name": "Ana Jennings"})
    holding = [f"/records/{ana.id}/export/", f"/records/{ana.id}/evidence/", f"/records/{acme.id}/dossier.md"]
    holding += ["/people/?format=csv", "/sources/imports/7/bad-rows/"]
    for path in [*holding, f"/records/{other.id}/dossier.md", f"/records/{other.id}/export/"]:
        assert client.get(path).status_code == 200
    request = approved("person:ana", officer)
    assert client.get("/people/?format=csv").status_code == 200

    listed = re.findall(r"'([\w ]+) that may hold [\w ]+: (\d+), on", str(finished(request).receipt.document))
    kinds = ["Dossiers", "Evidence packs", "Exported lists", "Exports of a record", "Files of rejected import rows"]
    assert sorted(listed) == [(kind, "1") for kind in kinds]
