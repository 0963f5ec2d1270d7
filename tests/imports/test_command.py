import csv
import json
import tarfile
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from claims.models import Belief, Subject
from claims.resolution.types import FOREVER
from gate.errors import Refused
from gate.spelling import fold_text
from tests.facts import history_size, values
from tests.imports.importing import FULL
from tests.support.waiting import wait_for

SP500 = Path(__file__).parents[3] / "shared" / "data" / "sp500-snapshots"
COLUMNS = {
    "Security": "name",
    "GICS Sector": "sector",
    "GICS Sub-Industry": "sub_industry",
    "Headquarters Location": "headquarters",
    "Date added": "date_added",
    "CIK": "cik",
    "Founded": "founded",
}


def run_import(*arguments):
    call_command("import", *arguments, "--json", stdout=(output := StringIO()))
    return json.loads(output.getvalue())


def test_the_json_has_the_counts_of_the_claims_route(db, tmp_path):
    (tmp_path / "claims.csv").write_text("subject,predicate,value\naccount:acme,plan,Pro\naccount:acme,seats,many\n")
    reply = run_import(tmp_path / "claims.csv", "--source", "crm")
    assert [reply[name] for name in ("added", "confirmed", "suppressed", "tombstoned")] == [1, 0, 0, 0]
    assert [(entry["row"], entry["column"]) for entry in reply["rejected"]] == [(3, "value")]


def test_a_killed_import_resumes_without_loss_or_doubles(installation, tmp_path):
    (tmp_path / "m.toml").write_text(FULL)
    (tmp_path / "big.csv").write_text("Id,Plan,Seats\n" + "".join(f"a{n},Plan {n % 7},{n}\n" for n in range(40_000)))
    command = ("import", tmp_path / "big.csv", "--source", "crm", "--mapping", tmp_path / "m.toml", "--json")
    installation.start()
    with installation.connect() as database:

        def count(table):
            return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

        with installation.spawn(*command) as process:
            wait_for(lambda: count("imports_importbatch"))
            process.kill()
        assert count("claims_claim") < 80_000
        reply = json.loads(installation.run(*command).stdout)
        assert (reply["rows_read"], reply["added"], reply["confirmed"]) == (40_000, 80_000, 0)
        assert [count(table) for table in ("claims_claim", "claims_belief", "imports_import")] == [80_000, 80_000, 1]


@pytest.mark.skipif(not SP500.exists(), reason="the public data is not beside the checkout")
def test_three_years_of_real_snapshots_give_exactly_their_changes(db, tmp_path):
    with tarfile.open(SP500 / "snapshots.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    snapshots = sorted(tmp_path.glob("snapshots/*.csv"))
    columns = "".join(f'"{header}" = "{name}"\n' for header, name in COLUMNS.items())
    types = "".join(f'{name} = "text"\n' for name in COLUMNS.values())
    mapping = f'kind = "account"\nkey = "Symbol"\nsnapshot = true\n[columns]\n{columns}[predicates]\n{types}'
    (tmp_path / "usual.toml").write_text(mapping)
    (tmp_path / "renamed.toml").write_text(mapping.replace("Security", "Company"))

    def load(path, mapping):
        return run_import(path, "--source=index", "--mapping", tmp_path / mapping, "--observed-at", path.stem)

    for path in snapshots:
        if path.stem == "2024-12-08":
            with pytest.raises(Refused, match='no column "Security"'):
                load(path, "usual.toml")
        load(path, "renamed.toml" if path.stem == "2024-12-08" else "usual.toml")

    with (SP500 / "changes.csv").open() as file:
        changes = list(csv.DictReader(file))
    comings_and_goings = {(row["date"], row["symbol"]) for row in changes if row["kind"] != "changed"}
    expected = {
        (row["date"], row["symbol"], COLUMNS[row["field"]], fold_text(row["old"]), fold_text(row["new"]))
        for row in changes
        if fold_text(row["old"]) != fold_text(row["new"])
    }
    edges = {}
    fields = ("subject__key", "predicate__name", "fact", "valid_from", "valid_to")
    for key, predicate, fact, *times in Belief.objects.filter(known_to=FOREVER).values_list(*fields):
        for side, time in zip(("new", "old"), times, strict=True):
            edges.setdefault((str(time.date()), key.removeprefix("account:"), predicate), {})[side] = fact
    edges = {place: sides for place, sides in edges.items() if "2023-04-13" < place[0] < "9999"}
    found = {(*place, sides.get("old", ""), sides.get("new", "")) for place, sides in edges.items()}
    assert {change for change in found if change[:2] not in comings_and_goings} == expected
    assert comings_and_goings <= {change[:2] for change in found}
    assert values("account:ALL", "headquarters", "2023-05-11") == ["Glenview, Illinois"]

    before = (*history_size(), Subject.objects.count())
    for path in snapshots[::25]:
        assert load(path, "usual.toml")["added"] == 0
    assert (*history_size(), Subject.objects.count()) == before
