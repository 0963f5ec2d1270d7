import uuid

from django.contrib.postgres.fields import ArrayField
from django.db import models


class State(models.Model):
    """One row: which ledger this database belongs to, and how much of it has been applied."""

    id = models.BooleanField(primary_key=True, default=True)
    ledger_id = models.UUIDField()
    key_fingerprint = models.CharField(max_length=32)
    position = models.BigIntegerField(default=0)
    head = models.CharField(max_length=64, default="")
    # Random, not counted: a rollback or a restore must never give an old number to new contents.
    version = models.UUIDField(default=uuid.uuid4)

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=True), name="gate_state_one_row")]


class Block(models.Model):
    """What one approved request or restriction hides."""

    request = models.UUIDField(primary_key=True)
    subjects = ArrayField(models.BigIntegerField(), default=list)
    claims = ArrayField(models.BigIntegerField(), default=list)
    things = models.JSONField(default=list)  # [kind, id]
    facts = models.JSONField(default=list)  # [subject id, predicate id, keyed hash of the fact]
    sealed_terms = models.BinaryField(null=True)


class Tombstone(models.Model):
    """The keyed hash of something that may not come back."""

    digest = models.CharField(max_length=32)
    kind = models.CharField(max_length=16, db_index=True)
    request = models.UUIDField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "request"], name="gate_tombstone_once")]


class Refusal(models.Model):
    """How often a source has sent something that is tombstoned, and for which request where that is known."""

    source = models.TextField()
    request = models.UUIDField(null=True)
    count = models.BigIntegerField()
    last_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "request"], name="gate_refusal_once", nulls_distinct=False)
        ]
