"""Where a source's exports are picked up, and which have been."""

from django.db import models
from django.utils import timezone

from claims.models import Source
from imports.models.runs import Import

SCHEDULES = [
    ("15 minutes", "Every 15 minutes"),
    ("60 minutes", "Every hour"),
    *((f"{hour} daily", f"Every day at {hour:02}:00") for hour in range(24)),
]


class Sync(models.Model):
    class Kind(models.TextChoices):
        FOLDER = "folder", "Folder"
        S3 = "s3", "S3"

    source = models.ForeignKey(Source, models.CASCADE, related_name="syncs")
    kind = models.TextField(choices=Kind.choices)
    location = models.TextField()  # a folder's path, or s3://bucket/prefix
    pattern = models.TextField(default="*")
    endpoint = models.TextField(blank=True)  # blank for Amazon's own
    region = models.TextField(blank=True)
    access_key = models.TextField(blank=True)
    sealed_secret = models.BinaryField(null=True)
    schedule = models.TextField(choices=SCHEDULES, default="15 minutes")
    paused = models.BooleanField(default=False)
    due_at = models.DateTimeField(default=timezone.now)
    checked_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)  # why the latest check failed


class TakenFile(models.Model):
    """A file that a source's syncs have picked up. Both digests are keyed hashes."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="+", db_index=False)
    version = models.TextField()  # of its name, size and modification time
    delivery = models.TextField(blank=True)  # of its content and its date
    run = models.ForeignKey(Import, models.CASCADE, related_name="taken_files")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "version"], name="taken_file_once")]
