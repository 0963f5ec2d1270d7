"""Stored files on S3, for hosts that share no disk."""

from django.conf import settings
from storages.backends.s3 import S3Storage

from gate.s3 import destroy_object, split_url


class S3Files(S3Storage):
    def __init__(self) -> None:
        bucket, prefix = split_url(settings.FILES_URL)
        super().__init__(bucket_name=bucket, location=prefix, file_overwrite=False)

    def delete(self, name: str) -> None:
        """Every version goes: an erasure's check could not see one that lay behind a delete marker."""
        destroy_object(self.connection.meta.client, self.bucket_name, self._normalize_name(name))
