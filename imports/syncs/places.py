"""The places that a sync reads: a folder under an allowed root, or an S3 prefix. Nothing is ever written to them."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings
from django.utils import timezone

from gate.errors import Refused
from imports.models import Sync
from imports.syncs.secrets import open_secret

MOST_FILES = 20_000
QUIET_PERIOD = timedelta(minutes=2)
_UNFINISHED = re.compile(r"^(?:[._]|~\$|$)|\.(?:part|partial|filepart|tmp|temp|crdownload)$", re.IGNORECASE)
_S3_LOCATION = re.compile(r"s3://([a-z0-9][a-z0-9.-]{1,62})(?:/(.*))?")


class Offered(NamedTuple):
    name: str
    size: int
    modified_at: datetime
    is_settled: bool = True  # nothing has written to it lately
    tag: str = ""

    @property
    def version(self) -> str:
        return ascii((self.name, self.size, self.modified_at.timestamp(), self.tag))


class Changed(Exception):
    """The file changed or went away while it was being read."""


class Folder:
    def __init__(self, sync: Sync) -> None:
        # Checked at every use, since the operator's list and the links on the way can both change.
        self.path = Path(os.path.realpath(sync.location))
        roots = [Path(root).resolve() for root in settings.SYNC_FOLDERS]
        if not (Path(sync.location).is_absolute() and any(map(self.path.is_relative_to, roots))):
            raise Refused("That folder is not under one of those that CLAIMBOOK_SYNC_FOLDERS allows.")

    def files(self) -> Iterator[Offered]:
        try:
            with os.scandir(self.path) as entries:
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        yield self._offered(entry.name, entry.stat(follow_symlinks=False))
        except OSError as error:
            raise Refused(f"The folder cannot be read: {error.strerror}.") from None

    @contextmanager
    def open(self, file: Offered) -> Iterator[IO[bytes]]:
        try:
            descriptor = os.open(self.path / file.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        except FileNotFoundError:
            raise Changed from None
        except OSError as error:
            raise Refused(f"A file in the folder cannot be read: {error.strerror}.") from None
        with os.fdopen(descriptor, "rb") as content:
            yield content
            if self._offered(file.name, os.fstat(descriptor)) != file:
                raise Changed

    def _offered(self, name: str, stat: os.stat_result) -> Offered:
        # A copy may keep the original's modification time, but it cannot set the time of change.
        is_settled = datetime.fromtimestamp(stat.st_ctime, UTC) <= timezone.now() - QUIET_PERIOD
        return Offered(name, stat.st_size, datetime.fromtimestamp(stat.st_mtime, UTC), is_settled)


class Bucket:
    """Uses the sync's own keys, never the server's, which may reach the installation's own buckets."""

    def __init__(self, sync: Sync) -> None:
        import boto3
        from botocore.config import Config

        if not (match := _S3_LOCATION.fullmatch(sync.location)):
            raise Refused("An S3 location looks like s3://bucket/exports/.")
        if sync.endpoint and sync.endpoint not in settings.SYNC_S3_ENDPOINTS:
            raise Refused("That server is not one of those that CLAIMBOOK_SYNC_S3_ENDPOINTS allows.")
        if not (sync.access_key and sync.sealed_secret):
            raise Refused("An S3 sync needs an access key and its secret key.")
        self.bucket, self.prefix = match[1], match[2] or ""
        with _s3_errors():
            self.client = boto3.Session().client(
                "s3",
                endpoint_url=sync.endpoint or None,
                region_name=sync.region or "us-east-1",
                aws_access_key_id=sync.access_key,
                aws_secret_access_key=open_secret(bytes(sync.sealed_secret)),
                config=Config(
                    connect_timeout=5,
                    read_timeout=30,
                    retries={"total_max_attempts": 2},
                    ignore_configured_endpoint_urls=True,
                ),
            )

    def files(self) -> Iterator[Offered]:
        """An object appears only once it is whole."""
        with _s3_errors():
            for page in self.client.get_paginator("list_objects_v2").paginate(Bucket=self.bucket, Prefix=self.prefix):
                for found in page.get("Contents", ()):
                    yield Offered(found["Key"], found["Size"], found["LastModified"], tag=found["ETag"])

    @contextmanager
    def open(self, file: Offered) -> Iterator[IO[bytes]]:
        with _s3_errors():
            body = self.client.get_object(Bucket=self.bucket, Key=file.name, IfMatch=file.tag)["Body"]
            with closing(body):
                yield body


def place_of(sync: Sync) -> Folder | Bucket:
    return Folder(sync) if sync.kind == Sync.Kind.FOLDER else Bucket(sync)


def matching_files(place: Folder | Bucket, pattern: str) -> list[Offered]:
    files = list(islice(place.files(), MOST_FILES + 1))
    if len(files) > MOST_FILES:
        raise Refused(f"There are over {MOST_FILES:,} files there. Move the old ones away.")
    named = ((file, file.name.rpartition("/")[2].lower()) for file in files)
    return [file for file, name in named if fnmatchcase(name, pattern.lower()) and not _UNFINISHED.search(name)]


@contextmanager
def _s3_errors() -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code", "")
        if code in ("PreconditionFailed", "NoSuchKey"):
            raise Changed from None
        raise Refused(f"The S3 server refused: {code[:60]}.") from None
    except BotoCoreError as error:
        raise Refused(f"The S3 server cannot be reached: {type(error).__name__}.") from None
