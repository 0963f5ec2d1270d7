"""Documents. Revisions and endings are what people did; periods are what follows from them, on both time axes."""

import uuid

from django.conf import settings
from django.db import models

from claims.models import Subject
from claims.resolution.types import FOREVER


class Document(models.Model):
    """The registry. A removed document keeps its row, with nothing but its status and generation."""

    class Status(models.TextChoices):
        ACTIVE = "active"
        REMOVED = "removed"

    uid = models.UUIDField(default=uuid.uuid4, unique=True)  # Unlike the id, it means the same after a restore.
    key = models.TextField(unique=True)  # replaced by the uid where it had to be erased
    account = models.ForeignKey(Subject, models.DO_NOTHING, null=True, related_name="+", db_constraint=False)
    status = models.TextField(choices=Status.choices, default=Status.ACTIVE)
    generation = models.IntegerField(default=1)  # Rises whenever text is taken out of it.
    changed_at = models.DateTimeField()  # the known time of its latest write


class Entry(models.Model):
    """Who recorded something about a document, when, and why."""

    recorded_at = models.DateTimeField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    reason = models.TextField(blank=True, default="")

    class Meta:
        abstract = True


class Revision(Entry):
    """One version. Its text is its passages, in order."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="revisions", db_index=False)
    number = models.IntegerField()
    title = models.TextField()
    valid_from = models.DateTimeField()
    digest = models.CharField(max_length=32)  # keyed hash of the title and text as they arrived

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="revision_number")]


class Ending(Entry):
    document = models.ForeignKey(Document, models.CASCADE, related_name="endings")
    at = models.DateTimeField()
    undone_at = models.DateTimeField(null=True)


class Period(models.Model):
    """When a revision was in force, and when that was believed. Only `known_to` is written later, once."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="periods")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="periods")
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField()
    known_from = models.DateTimeField()
    known_to = models.DateTimeField(default=FOREVER)
