"""Two homes that share only a database, a broker and a bucket."""

from contextlib import closing

from tests.erasure.test_running import CONTROL, Office


def test_an_approval_on_one_host_blocks_on_the_other(tmp_path, s3_server, bucket):
    shared = {
        "CLAIMBOOK_LEDGER_URL": f"s3://{bucket}/ledger",
        "CLAIMBOOK_FILES_URL": f"s3://{bucket}/files",
        "CLAIMBOOK_SECRET_KEY": "the same on every host",
    }
    with closing(Office(tmp_path / "first", **shared)) as first:
        first.open()
        shared["DATABASE_URL"] = f"postgres://claimbook@/claimbook?host={first.home.postgres_socket_dir}"
        shared["CELERY_BROKER_URL"] = f"redis+socket://{first.home.broker_socket}"
        with closing(Office(tmp_path / "second", **shared)) as second:
            second.start().officer = first.officer
            path = first.person("Jennings")
            s3_server.client.put_object(Bucket=bucket, Key="files/imports/theirs", Body=b"name\nAna Jennings\n")
            assert second.call("/read", {"subject": "person:jennings"}).status_code == 200
            first.approve(path)
            assert second.call("/read", {"subject": "person:jennings"}).status_code == 404
            assert second.await_receipt(path) == first.await_receipt(path)
            assert s3_server.versions(bucket, "files/") == s3_server.versions(bucket, "ledger/request-keys/") == []
            assert second.call("/read", {"subject": "person:control"}).json()["facts"][0]["value"] == CONTROL
            assert not (first.path / "ledger").exists()
            assert not (second.path / "ledger").exists()
