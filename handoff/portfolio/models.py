"""The search index. It is derived from beliefs after they commit, so that it costs a load nothing."""

from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.db.models import Q

from claims.resolution.types import ALWAYS
from claims.values import SUBJECT_KINDS


class SearchEntry(models.Model):
    """The words of a subject's key and of every name and address that it ever had. It only proposes candidates."""

    subject_id = models.BigIntegerField(primary_key=True)
    kind = models.TextField()
    words = SearchVectorField()

    class Meta:
        indexes = [
            GinIndex(fields=["words"], name=f"search_{kind}", condition=Q(kind=kind), gin_pending_list_limit=256)
            for kind in SUBJECT_KINDS
        ]


class SearchWord(models.Model):
    """Each word once, to find what a mistyped one may have meant."""

    word = models.TextField(primary_key=True, db_collation="C")

    class Meta:
        indexes = [
            GinIndex(fields=["word"], name="search_word", opclasses=["gin_trgm_ops"], gin_pending_list_limit=256)
        ]


class SearchProgress(models.Model):
    """One row: subjects are indexed up to here, in the order of their latest writes. Whoever indexes holds it."""

    id = models.BooleanField(primary_key=True, default=True)
    stamped_at = models.DateTimeField(default=ALWAYS)
    last_id = models.BigIntegerField(default=0)
