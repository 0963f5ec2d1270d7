"""Mappings that are kept: a source's own, and the one that someone is still working on."""

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models

from claims.models import Source


class SavedMapping(models.Model):
    """How to read one of the tables that a source sends."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="mappings")
    header = ArrayField(models.TextField())  # of the file that it was made for, by which the next one is recognised
    toml = models.TextField()
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    saved_at = models.DateTimeField(auto_now_add=True)


class Draft(models.Model):
    """An upload on its way through the wizard. It holds no sample values: those are read from the file."""

    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    source = models.TextField()  # a name: the source is created only if the import runs
    name = models.TextField()  # the file's
    file = models.FileField(max_length=200)
    mapping = models.TextField()  # TOML
    notes = ArrayField(models.TextField(), default=list)  # where the mapping came from, and what it assumes
    observed_at = models.DateTimeField(null=True)
    revision = models.IntegerField(default=0)  # so that a slow preview of an earlier mapping is thrown away
    preview_asked_at = models.DateTimeField(null=True)
    preview = models.JSONField(null=True)  # see imports.wizard.previews
    created_at = models.DateTimeField(auto_now_add=True)
