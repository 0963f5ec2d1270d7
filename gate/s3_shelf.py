"""The ledger on S3. A conditional put does what a hard link does in a folder: of two writers, one wins."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from botocore.exceptions import ClientError

from gate.errors import Unavailable
from gate.s3 import S3Error, code_of, destroy_object, new_client, split_url

_PROBE = "conditional-puts"


class S3Shelf:
    def __init__(self, location: str) -> None:
        self.location = location
        self._bucket, self._prefix = split_url(location)
        self._clients: dict[int, Any] = {}  # by process: a forked worker must not share its parent's connections
        self._probed = False

    def exists(self, name: str) -> bool:
        with self._client(expecting="404") as client:
            client.head_object(Bucket=self._bucket, Key=self._prefix + name)
            return True
        return False

    def read(self, name: str) -> bytes | None:
        with self._client(expecting="NoSuchKey") as client:
            return client.get_object(Bucket=self._bucket, Key=self._prefix + name)["Body"].read()
        return None

    def create(self, name: str, content: bytes) -> bool:
        if not self._probed and self._put(_PROBE, b"1") and self._put(_PROBE, b"2"):
            raise Unavailable(f"The server of {self.location} ignores conditional puts, so it cannot hold a ledger.")
        self._probed = True
        return self._put(name, content)

    def names(self, folder: str) -> list[str]:
        with self._client() as client:
            listing = client.get_paginator("list_objects_v2")
            pages = listing.paginate(Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/")
            return sorted(one["Key"].removeprefix(self._prefix) for page in pages for one in page.get("Contents", ()))

    def destroy(self, name: str) -> None:
        with self._client() as client:
            destroy_object(client, self._bucket, self._prefix + name)

    def _put(self, name: str, content: bytes) -> bool:
        with self._client() as client:
            try:
                client.put_object(Bucket=self._bucket, Key=self._prefix + name, Body=content, IfNoneMatch="*")
            except ClientError as error:
                if code_of(error) != "PreconditionFailed":
                    raise
                # A put whose reply was lost is sent again, and then finds its own first try in the way.
                return bool(error.response["ResponseMetadata"].get("RetryAttempts")) and self.read(name) == content
            return True

    @contextmanager
    def _client(self, *, expecting: str | None = None) -> Iterator[Any]:
        try:
            if os.getpid() not in self._clients:
                self._clients = {os.getpid(): new_client()}
            yield self._clients[os.getpid()]
        except S3Error as error:
            if code_of(error) != expecting:
                raise Unavailable(
                    f"The erasure ledger in {self.location} cannot be used ({code_of(error)})."
                ) from error
