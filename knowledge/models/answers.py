"""What is made from documents, messages and facts. Each row records what it was made from."""

import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone


class Sourced(models.Model):
    """The ids of `knowledge.sources.Sources`."""

    documents = ArrayField(models.BigIntegerField(), default=list)
    revisions = ArrayField(models.BigIntegerField(), default=list)
    messages = ArrayField(models.BigIntegerField(), default=list)
    wordings = ArrayField(models.BigIntegerField(), default=list)
    claims = ArrayField(models.BigIntegerField(), default=list)
    subjects = ArrayField(models.BigIntegerField(), default=list)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        abstract = True


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    subject_id = models.BigIntegerField(null=True)
    last_at = models.DateTimeField(default=timezone.now)


class Turn(Sourced):
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    answer = models.JSONField(null=True)  # with its question; null once something that it drew on is purged


class CachedAnswer(Sourced):
    """A language model's reply, to be used again only for the very same context."""

    question_key = models.CharField(max_length=32, primary_key=True)
    context_key = models.CharField(max_length=32)
    reply = models.TextField()


class Dispatch(Sourced):
    """The evidence that a request was admitted and sent to a language model. It holds ids, never content."""

    class Outcome(models.TextChoices):
        IN_FLIGHT = "in flight"
        ANSWERED = "answered"
        FAILED = "failed"
        OVERTAKEN = "overtaken"  # The gate changed while it was in flight, so its reply was dropped.

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    purpose = models.CharField(max_length=16)
    host = models.TextField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    outcome = models.TextField(choices=Outcome.choices, default=Outcome.IN_FLIGHT)
    finished_at = models.DateTimeField(null=True)
