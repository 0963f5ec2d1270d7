"""One contract for the ledger's storage, in a folder and on S3; and stored files on S3."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.base import ContentFile

from gate.errors import Unavailable
from gate.s3_files import S3Files
from gate.shelf import current_shelf, shelf_at


@pytest.fixture(params=["folder", "s3"])
def shelf(request, tmp_path):
    return shelf_at(f"s3://{request.getfixturevalue('bucket')}/ledger" if request.param == "s3" else str(tmp_path))


def test_a_name_is_written_once(shelf):
    assert (shelf.exists("events/1"), shelf.read("events/1"), shelf.names("events")) == (False, None, [])
    assert shelf.create("events/1", b"first")
    assert not shelf.create("events/1", b"second")
    assert (shelf.exists("events/1"), shelf.read("events/1"), shelf.names("events")) == (True, b"first", ["events/1"])


def test_one_of_several_writers_wins(shelf):
    shelf.create("events/0", b"")
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda number: shelf.create("events/1", str(number).encode()), range(8)))
    assert won.count(True) == 1
    assert shelf.read("events/1") == str(won.index(True)).encode()


def test_destroying_spares_a_longer_name(shelf):
    for name in ("keys/a", "keys/ab", "keys-b/a"):
        shelf.create(name, b"key")
    shelf.destroy("keys/a")
    shelf.destroy("keys/never-there")
    assert shelf.names("keys") == ["keys/ab"]
    assert shelf.create("keys/a", b"another")


def test_a_destroyed_key_leaves_no_version(s3_server, bucket):
    shelf = shelf_at(f"s3://{bucket}")
    shelf.create("request-keys/1", b"key")
    shelf.destroy("request-keys/1")
    assert s3_server.versions(bucket, "request-keys/") == []


def test_a_refusal_is_not_taken_for_the_end_of_the_ledger(bucket, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(Unavailable, match="403"):
        shelf_at(f"s3://{bucket}").exists("events/1")


def test_a_server_that_ignores_conditions_holds_no_ledger(bucket):
    shelf = shelf_at(f"s3://{bucket}")
    with shelf._client() as client:
        client.meta.events.register(
            "before-parameter-build.s3.PutObject", lambda params, **_: params.pop("IfNoneMatch")
        )
    with pytest.raises(Unavailable, match="ignores conditional puts"):
        shelf.create("events/1", b"event")
    assert not shelf.exists("events/1")


@pytest.mark.parametrize("url", ["bucket/ledger", "s3://", "https://bucket/ledger"])
def test_a_mistyped_address_starts_no_ledger_in_a_folder(settings, url):
    settings.LEDGER_URL = url
    with pytest.raises(Unavailable, match="s3://bucket/folder"):
        current_shelf()


@pytest.mark.parametrize("versioned", [True, False])
def test_a_deleted_file_leaves_no_version(settings, s3_server, bucket, versioned):
    bucket = s3_server.new_bucket(versioned=versioned)
    settings.FILES_URL = f"s3://{bucket}/files"
    files = S3Files()
    for name in ("uploads/a", "uploads/ab"):
        files.save(name, ContentFile(b"Ana Jennings"))
    assert (files.listdir(""), files.listdir("uploads")) == ((["uploads"], []), ([], ["a", "ab"]))
    files.delete("uploads/a")
    assert s3_server.versions(bucket) == ["files/uploads/ab"]
    with pytest.raises(FileNotFoundError):
        files.open("uploads/a")
