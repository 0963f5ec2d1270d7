"""An import, how far it has come, and what it could not read."""

from django.conf import settings
from django.db import models

from claims.models import Feed, Source


class Import(models.Model):
    """One file from one source. Its state is all here, so that any process can take it up again."""

    class State(models.TextChoices):
        QUEUED = "queued", "Waiting to start"
        RUNNING = "running", "Running"
        HELD = "held", "Waiting for a person"
        DONE = "done", "Done"
        FAILED = "failed", "Failed"
        UNDOING = "undoing", "Being undone"
        UNDONE = "undone", "Undone"
        DISCARDED = "discarded", "Discarded"
        REMOVED = "removed", "Removed"

    id = models.AutoField(primary_key=True)
    source = models.ForeignKey(Source, models.PROTECT, related_name="imports")
    feed = models.ForeignKey(Feed, models.PROTECT, null=True, related_name="imports")
    name = models.TextField()  # the file's
    file = models.FileField(upload_to="imports", blank=True, max_length=200)  # deleted once it is imported
    checksum = models.TextField()
    mapping = models.TextField()  # TOML
    observed_at = models.DateTimeField()
    attended = models.BooleanField(default=True)  # false for a sync, which nobody watches
    endings_confirmed = models.BooleanField(default=False)
    state = models.TextField(choices=State.choices, default=State.QUEUED)
    progress = models.FloatField(default=0)
    counts = models.JSONField(default=dict)  # see imports.engine.report
    message = models.TextField(blank=True)  # why it is held or failed, or what it left undone
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    undone_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    attempts = models.SmallIntegerField(default=0)  # how often a worker has begun it
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)


class ImportBatch(models.Model):
    """Commits together with a batch's claims, so that a killed import neither loses nor repeats one."""

    run = models.ForeignKey(Import, models.CASCADE, related_name="batches", db_index=False)
    first_bin = models.SmallIntegerField()
    end_bin = models.SmallIntegerField()
    counts = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "first_bin"], name="import_batch_once")]


class ImportProblem(models.Model):
    run = models.ForeignKey(Import, models.CASCADE, related_name="problems")
    row = models.IntegerField()
    column = models.TextField(blank=True)
    cause = models.TextField()
    is_warning = models.BooleanField(default=False)  # the row was imported all the same
    key = models.TextField(blank=True)  # whom the row is about, where that could be read
    cells = models.JSONField(default=dict)  # header -> cell; empty where they name an erased or blocked person


class OwnerAlias(models.Model):
    """What a CRM calls one of our users, such as a Salesforce user id."""

    alias = models.TextField(unique=True)  # folded
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="owner_aliases")
