import json
from datetime import date

import pytest
import rfc8785

from erasure import hooks
from erasure.receipts import requests_for_address
from gate.errors import Refused
from gate.keys import unseal
from gate.models import Block
from gate.signing import check_document, public_key_pem
from tests.erasing import approved, erase, finished

ANA = "person:ana"


@pytest.fixture
def receipt(ana, officer):
    return erase(ANA, officer).receipt.document


def test_any_one_changed_byte_fails(receipt):
    file, key = rfc8785.dumps(receipt), public_key_pem().encode()
    assert check_document(file, key_pem=key)["reference"] == receipt["reference"]
    for position in range(len(file)):
        changed = bytearray(file)
        changed[position] ^= 0x20 if position % 2 else 0x01
        with pytest.raises(Refused, match="not valid"):
            check_document(bytes(changed), key_pem=key)


def test_a_repeated_field_fails(receipt):
    with pytest.raises(Refused, match="not valid"):
        check_document(b'{"kind": "forged", ' + json.dumps(receipt).encode()[1:], key_pem=None)


def test_the_command_checks_a_receipt_with_only_the_public_key(receipt, installation, tmp_path):
    file, key = tmp_path / "receipt.json", tmp_path / "key.pem"
    file.write_text(json.dumps(receipt, indent=2))
    key.write_text(public_key_pem())
    assert receipt["reference"] in installation.run("verify-receipt", file, "--key", key).stdout
    assert "--key" in installation.run("verify-receipt", file, check=False).stderr
    assert not (installation.path / "postgres").exists()


def test_it_names_what_is_retained_and_what_is_beyond_reach(ana, officer, monkeypatch):
    backup = hooks.RetainedCopy("A backup", "It is kept for 30 days", date(2030, 1, 1))
    monkeypatch.setattr(hooks, "retained_copies", [lambda request: [backup]])
    receipt = erase(ANA, officer).receipt.document
    assert [(copy["what"], copy["expires_on"]) for copy in receipt["retained_copies"]] == [
        ("Dead rows", None),
        ("A backup", "2030-01-01"),
    ]
    assert "“crm”" in receipt["unresolved_scope"][0]
    assert {"place": "Their facts", "count": 3} in receipt["removed"]


def test_the_terms_die_with_the_key_and_the_address_still_finds_the_receipt(ana, officer, settings):
    request = approved(ANA, officer)
    sealed = bytes(Block.objects.get().sealed_terms)
    assert b"jennings" in unseal(request.id, sealed)
    assert b"jennings" not in sealed

    finished(request)
    assert unseal(request.id, sealed) is None
    written = [path.read_text() for path in settings.LEDGER_DIR.rglob("*") if path.is_file()]
    assert not any(trace in str([*written, request.receipt.document]).lower() for trace in ("jennings", "person:ana"))
    assert list(requests_for_address("Ana.Jennings@acme.example")) == [request]
