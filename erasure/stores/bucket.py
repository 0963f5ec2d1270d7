"""An S3 bucket, versioned or not. All that it claims is that no version is listed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from botocore.exceptions import ClientError

from erasure.stores.contract import ErasureNotSupported, IncompleteErasure, Outcome, Person, StoreFailed
from erasure.stores.models import Store
from erasure.stores.prefixes import Template
from gate.s3 import S3Error, Version, code_of, delete_versions, new_client, versions_under
from gate.spelling import fold_email

_NO_FOLDER = "The person had no identifier of their own of the kind that names this bucket's folders."


class Bucket:
    def __init__(self, store: Store) -> None:
        self._name = store.bucket
        self._templates = [Template.parse(text) for text in store.prefixes]
        self._client = new_client(
            endpoint_url=store.url,
            region_name=store.region,
            aws_access_key_id=store.access_key,
            aws_secret_access_key=store.secret,
        )

    def erase(self, person: Person) -> Outcome:
        with _answering():
            prefixes = self._prefixes(person)
            for upload in self._uploads(prefixes):
                self._client.abort_multipart_upload(Bucket=self._name, Key=upload["Key"], UploadId=upload["UploadId"])
            versions = self._versions(prefixes)
            if refused := delete_versions(self._client, self._name, versions):
                raise self._left(f"The bucket refused to delete some versions ({refused[0]}).", len(refused))
            return Outcome(len(versions), "Versions and delete markers deleted." if prefixes else _NO_FOLDER)

    def verify(self, person: Person) -> Outcome:
        with _answering():
            prefixes = self._prefixes(person)
            if remaining := len(self._versions(prefixes)) + len(self._uploads(prefixes)):
                raise self._left("Versions, delete markers or unfinished uploads are still listed.", remaining)
            return Outcome(len(prefixes), "No versions listed under the person's prefixes." if prefixes else _NO_FOLDER)

    def test(self) -> str:
        with _answering():
            unused = []
            for head in dict.fromkeys(template.head for template in self._templates):
                self._client.list_multipart_uploads(Bucket=self._name, Prefix=head, MaxUploads=1)
                if next(versions_under(self._client, self._name, head), None) is None:
                    unused.append(f"Nothing is stored under “{head}”: check its spelling.")
            lock = ["It has Object Lock, so it will decline wherever a version is locked."] * self._is_locked()
            return " ".join(["The bucket's versions can be listed. Deleting was not tried.", *unused, *lock])

    def _prefixes(self, person: Person) -> set[str]:
        prefixes = set()
        for template in self._templates:
            folders = template.folders_of(person)
            if folders and template.kind == "email":  # Another system may have kept the address's capitals.
                folders |= {folder for folder in self._folders(template.head) if fold_email(folder) in folders}
            prefixes |= {template.head + folder + template.tail for folder in folders}
        return prefixes

    def _folders(self, head: str) -> Iterator[str]:
        listing = self._client.get_paginator("list_object_versions")
        for page in listing.paginate(Bucket=self._name, Prefix=head, Delimiter="/"):
            yield from (folder["Prefix"][len(head) : -1] for folder in page.get("CommonPrefixes", ()))

    def _versions(self, prefixes: set[str]) -> list[Version]:
        return sorted({version for prefix in prefixes for version in versions_under(self._client, self._name, prefix)})

    def _uploads(self, prefixes: set[str]) -> list[dict[str, Any]]:
        listing = self._client.get_paginator("list_multipart_uploads")
        pages = (page for prefix in prefixes for page in listing.paginate(Bucket=self._name, Prefix=prefix))
        return list({upload["UploadId"]: upload for page in pages for upload in page.get("Uploads", ())}.values())

    def _left(self, detail: str, remaining: int) -> Exception:
        if self._is_locked():
            return ErasureNotSupported("The bucket has Object Lock, and still holds versions of the person's objects.")
        return IncompleteErasure(detail, remaining=remaining)

    def _is_locked(self) -> bool:
        with suppress(ClientError):  # which is also how a bucket without a lock answers
            settings = self._client.get_object_lock_configuration(Bucket=self._name)["ObjectLockConfiguration"]
            return settings.get("ObjectLockEnabled") == "Enabled"
        return False


@contextmanager
def _answering() -> Iterator[None]:
    try:
        yield
    except S3Error as error:
        raise StoreFailed(f"The bucket could not be used ({code_of(error)}).") from error
