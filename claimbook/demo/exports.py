"""Last night's export from each source. It repeats what the source already said, as most exports do."""

import csv
import tempfile
from pathlib import Path

from claimbook.demo.cast import BILLING, CRM, SUPPORT
from claimbook.demo.script import Script
from imports.files import import_file
from imports.mapping import read_mapping

_COLUMNS = {CRM: ["industry", "domain"], BILLING: ["seats"], SUPPORT: ["open_tickets"]}


def import_exports(script: Script) -> None:
    for source, fields in _COLUMNS.items():
        columns = "".join(f'{field} = "{field}"\n' for field in fields)
        mapping = read_mapping(f'kind = "account"\nkey = "id"\n[columns]\n{columns}')
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{source.lower()}-accounts.csv")
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, ["id", *fields])
                writer.writeheader()
                writer.writerows({"id": key, **said} for key, said in script.last_said(source, fields).items())
            import_file(path, mapping=mapping, source=source, observed_at=script.day(0))
