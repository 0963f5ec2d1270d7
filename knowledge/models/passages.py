"""Searchable text. A wording is stored, indexed and embedded once, however many versions and messages repeat it."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.search import SearchVector, SearchVectorField
from django.db import models
from django.db.models import Q

from knowledge.models.documents import Revision


class Wording(models.Model):
    """Never changed: a redaction makes a new one and deletes this."""

    digest = models.CharField(max_length=32, unique=True, db_collation="C")
    context = models.TextField()  # the title, and the headings that it stands under
    text = models.TextField()
    search = models.GeneratedField(
        expression=SearchVector("context", config="english", weight="A") + SearchVector("text", config="english"),
        output_field=SearchVectorField(),
        db_persist=True,
    )


class Embedding(models.Model):
    wording = models.OneToOneField(Wording, models.CASCADE, primary_key=True)
    # `knowledge.vectors` turns this column into pgvector's type where the server has it, so only SQL touches it.
    vector = ArrayField(models.FloatField())


class Passage(models.Model):
    """A wording's place in a document's version or in a message."""

    wording = models.ForeignKey(Wording, models.DO_NOTHING, related_name="passages")
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="passages")
    message_id = models.BigIntegerField(null=True)
    position = models.IntegerField()
    joint = models.TextField()  # the white space between it and the next
    # A version takes these from its document and its periods.
    account_id = models.BigIntegerField(null=True)
    author_id = models.BigIntegerField(null=True)
    said_at = models.DateTimeField(null=True)
    recorded_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["message_id"], name="passage_message", condition=Q(message_id__isnull=False))]
        constraints = [
            models.CheckConstraint(
                condition=Q(revision__isnull=True) ^ Q(message_id__isnull=True), name="passage_has_one_owner"
            )
        ]
