"""What shows two subjects to be one customer."""

from django.db import models

from claims.models import Subject


def _subject() -> models.ForeignKey:
    return models.ForeignKey(Subject, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False)


class Clue(models.Model):
    """Another system's key, an address or a company's domain, from a column that a mapping matches by."""

    id = models.BigAutoField(primary_key=True)
    subject = _subject()
    kind = models.TextField()  # key, email or domain
    value = models.TextField()
    run_id = models.IntegerField()  # the import that first brought it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "kind", "value"], name="clue_once")]


class Pair(models.Model):
    """Two subjects that may be one. `first` has the lower id."""

    class State(models.TextChoices):
        SUGGESTED = "suggested"
        DISTINCT = "distinct"  # a person said so, and no import merges them again
        MATCHED = "matched"  # an import merged them, and undoing it parts them

    id = models.BigAutoField(primary_key=True)
    first = _subject()
    second = _subject()
    state = models.TextField(choices=State.choices)
    shared = models.TextField(blank=True)  # key, email, domain or name
    run_id = models.IntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["first", "second"], name="pair_once")]
        indexes = [models.Index(fields=["state", "id"], name="pair_state")]
