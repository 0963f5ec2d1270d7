"""What the ledger, the stored files and outside stores all need of S3.

On a versioned bucket a plain delete only adds a marker, so everything here works on versions.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from gate.errors import Unavailable

S3Error = (BotoCoreError, ClientError)
MOST_IN_A_DELETE = 1000
CONNECT_SECONDS, READ_SECONDS = 3, 10


class Version(NamedTuple):
    key: str
    id: str
    is_marker: bool


def new_client(**connection: Any) -> Any:
    """Whatever is not given comes from the usual AWS variables and files."""
    config = Config(
        connect_timeout=CONNECT_SECONDS,
        read_timeout=READ_SECONDS,
        retries={"mode": "standard", "total_max_attempts": 2},
    )
    return boto3.Session().client("s3", config=config, **connection)


def split_url(url: str) -> tuple[str, str]:
    """The bucket and the prefix of s3://bucket/folder. A prefix that is not empty ends in a slash."""
    bucket, _, folder = url.removeprefix("s3://").partition("/")
    if not url.startswith("s3://") or not bucket:
        raise Unavailable(f"{url} is not an S3 address, which looks like s3://bucket/folder.")
    return bucket, folder.strip("/") and f"{folder.strip('/')}/"


def versions_under(client: Any, bucket: str, prefix: str) -> Iterator[Version]:
    for page in client.get_paginator("list_object_versions").paginate(Bucket=bucket, Prefix=prefix):
        yield from (Version(one["Key"], one["VersionId"], False) for one in page.get("Versions", ()))
        yield from (Version(one["Key"], one["VersionId"], True) for one in page.get("DeleteMarkers", ()))


def delete_versions(client: Any, bucket: str, versions: list[Version]) -> list[str]:
    """Returns an error code for each version that was refused: the reply is a 200 even then."""
    refused: list[dict[str, str]] = []
    for markers in (False, True):
        # Without its marker, a version that stays would become visible again.
        staying = {error["Key"] for error in refused}
        due = [one for one in versions if one.is_marker == markers and one.key not in staying]
        for start in range(0, len(due), MOST_IN_A_DELETE):
            objects = [{"Key": one.key, "VersionId": one.id} for one in due[start : start + MOST_IN_A_DELETE]]
            reply = client.delete_objects(Bucket=bucket, Delete={"Objects": objects, "Quiet": True})
            refused += reply.get("Errors", ())
    return [error["Code"] for error in refused]


def destroy_object(client: Any, bucket: str, key: str) -> None:
    versions = [version for version in versions_under(client, bucket, key) if version.key == key]
    if codes := delete_versions(client, bucket, versions):
        raise Unavailable(f"The bucket {bucket} refused to delete a version of a file ({codes[0]}).")


def code_of(error: Exception) -> str:
    """Such as NoSuchBucket or ReadTimeoutError. The error's message is left out, because it can quote a key."""
    return error.response["Error"].get("Code", "") if isinstance(error, ClientError) else type(error).__name__
