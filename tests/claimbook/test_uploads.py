import os
from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile

from imports.uploads import copied


def test_a_large_upload_has_no_name_that_could_outlive_the_process(rf, settings):
    content = b"x" * (settings.FILE_UPLOAD_MAX_MEMORY_SIZE + 1)
    with rf.post("/", {"file": SimpleUploadedFile("people.csv", content)}).FILES["file"] as upload:
        assert (upload.name, upload.size, upload.read()) == ("people.csv", len(content), content)
        assert os.fstat(upload.fileno()).st_nlink == 0


def test_the_copy_that_is_imported_has_none_either():
    with copied(BytesIO(b"name")) as path:
        assert (path.read_bytes(), path.read_bytes(), path.stat().st_nlink) == (b"name", b"name", 0)
