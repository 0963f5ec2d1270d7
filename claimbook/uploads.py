"""Django's own handler gives a large upload a name in /tmp, where it would outlive a killed server and any erasure."""

from tempfile import TemporaryFile
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler


class NamelessUploadHandler(TemporaryFileUploadHandler):
    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super(TemporaryFileUploadHandler, self).new_file(*args, **kwargs)
        details = (self.file_name, self.content_type, 0, self.charset, self.content_type_extra)
        self.file = UploadedFile(TemporaryFile(), *details)  # type: ignore[assignment]  # noqa: SIM115

    def upload_interrupted(self) -> None:
        """There is no name to remove."""
