import pytest

from erasure.backups.mirror import update_mirror
from gate.errors import Conflict
from gate.keys import MASTER
from gate.shelf import current_shelf, shelf_at
from tests.erasing import approved, failures, finished, purged, verified


@pytest.mark.parametrize("kind", ["folder", "s3"])
def test_the_mirror_has_the_events_and_the_key_but_no_request_key(request, kind, ana, officer, settings, tmp_path):
    settings.LEDGER_MIRROR = f"s3://{request.getfixturevalue('bucket')}/copy" if kind == "s3" else str(tmp_path)
    approved("person:ana", officer)
    assert update_mirror() == update_mirror() == 1
    ledger, mirror = current_shelf(), shelf_at(settings.LEDGER_MIRROR)
    assert all(mirror.read(name) == ledger.read(name) for name in [MASTER, *ledger.names("events")])
    assert (len(ledger.names("request-keys")), mirror.names("request-keys")) == (1, [])


def test_the_receipt_waits_for_the_mirror(ana, officer, settings, tmp_path):
    settings.LEDGER_MIRROR = str(tmp_path / "disk")
    request = verified(purged(approved("person:ana", officer)))
    assert "mounted" in failures(request)["ledger-mirror"]
    (tmp_path / "disk").mkdir()
    finished(request)
    assert (tmp_path / "disk/events/000000000001").exists()


@pytest.mark.parametrize("name", [MASTER, "events/000000000002"])
def test_a_mirror_of_something_else_is_left_alone(ana, officer, settings, tmp_path, name):
    settings.LEDGER_MIRROR = str(tmp_path)
    shelf_at(str(tmp_path)).create(name, b"another ledger's")
    approved("person:ana", officer)
    with pytest.raises(Conflict, match="Nothing was copied"):
        update_mirror()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [tmp_path / name]
