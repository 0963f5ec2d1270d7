"""A real S3 server on loopback: SeaweedFS, installed from conda-forge by the first test that needs it."""

import json
import os
import socket
import subprocess
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from claimbook.stack.programs import Bundle, program
from tests.support.waiting import wait_for

SEAWEEDFS = Bundle("SeaweedFS", "seaweedfs-4", ["seaweedfs >=4.18,<5"])
ACCESS_KEY, SECRET_KEY, REGION = "test-access-key", "test-secret-key", "us-east-1"
_PORTS = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]


class S3Server:
    def __init__(self, folder):
        from gate.s3 import new_client

        with ExitStack() as held:
            listeners = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))) for name in _PORTS}
            self.ports = ports = {name: listener.getsockname()[1] for name, listener in listeners.items()}
        self.endpoint = f"http://127.0.0.1:{ports['s3.port']}"
        # Under these, boto3 reads no real credentials and calls nothing but this server.
        self.environment = {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ENDPOINT_URL_S3": self.endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
            "AWS_DEFAULT_REGION": REGION,
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        user = {"name": "test", "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]}
        (folder / "users.json").write_text(json.dumps({"identities": [user | {"actions": ["Admin"]}]}))
        options = ports | {
            "dir": folder,
            "ip": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 16,
            "volume.max": 1000,
            "volume.minFreeSpace": "10MiB",
            "s3.config": folder / "users.json",
            "s3.port.iceberg": 0,
            "s3.localSocket": "s3.sock",
            "filer.localSocket": "filer.sock",
        }
        command = [program("weed", SEAWEEDFS), "server", "-s3", *(f"-{name}={options[name]}" for name in options)]
        self.log = folder / "log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, cwd=folder, env={}, stdout=log, stderr=log)
        with pytest.MonkeyPatch.context() as patch:
            self.aim(patch)
            self.client = new_client()

    def aim(self, patch):
        for name in ("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN"):
            patch.delenv(name, raising=False)
        for name, value in self.environment.items():
            patch.setenv(name, value)

    def new_bucket(self, *, versioned=True, locked=False):
        name = f"test-{uuid.uuid4().hex[:12]}"
        self.client.create_bucket(Bucket=name, **({"ObjectLockEnabledForBucket": True} if locked else {}))
        if versioned and not locked:
            self.client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
        return name

    def versions(self, bucket, prefix=""):
        """The key of every version and delete marker."""
        pages = self.client.get_paginator("list_object_versions").paginate(Bucket=bucket, Prefix=prefix)
        return sorted(pages.search("[Versions, DeleteMarkers][].Key"))

    def stop(self):
        self.process.kill()
        self.process.wait()
        for name, port in self.ports.items():  # No option moves these sockets.
            Path(f"/tmp/seaweedfs-{name.partition('.')[0]}-grpc-{port}.sock").unlink(missing_ok=True)

    def is_ready(self):
        from gate.s3 import S3Error

        assert self.process.poll() is None, self.log.read_text()
        with suppress(*S3Error):
            return self.client.put_object(Bucket=self.new_bucket(), Key="ready", Body=b"ready")


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    server = S3Server(tmp_path_factory.mktemp("s3"))
    try:
        wait_for(server.is_ready)
        yield server
    finally:
        server.stop()


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """The name of a new, versioned bucket. This test's environment, and so its installations', points at the server."""
    s3_server.aim(monkeypatch)
    return s3_server.new_bucket()
