"""Imports a table that a test spells out."""

import pytest

from imports.files import import_file
from imports.mapping import CLAIM_ROWS, read_mapping
from tests.facts import when

ACCOUNTS = 'kind = "account"\nkey = "Id"\n[columns]\nPlan = "plan"\nSeats = "seats"\n'
FULL = "snapshot = true\n" + ACCOUNTS


@pytest.fixture
def load(db, tmp_path):
    """`load("Id,Plan,Seats", "acme,Pro,5", on="2025-01-01")` returns the report."""

    def run(*lines, mapping=FULL, on=None, source="crm", **options):
        path = tmp_path / "export.csv"
        path.write_text("\n".join(lines) + "\n")
        read = read_mapping(mapping) if mapping else CLAIM_ROWS
        return import_file(path, mapping=read, source=source, observed_at=when(on), **options)

    return run
