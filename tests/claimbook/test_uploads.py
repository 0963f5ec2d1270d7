import os

from django.core.files.uploadedfile import SimpleUploadedFile


def test_a_large_upload_has_no_name_that_could_outlive_the_process(rf, settings):
    content = b"x" * (settings.FILE_UPLOAD_MAX_MEMORY_SIZE + 1)
    with rf.post("/", {"file": SimpleUploadedFile("people.csv", content)}).FILES["file"] as upload:
        assert (upload.name, upload.size, upload.read()) == ("people.csv", len(content), content)
        assert os.fstat(upload.fileno()).st_nlink == 0
