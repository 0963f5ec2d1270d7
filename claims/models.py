"""The tables of facts. Claims and decisions are history; beliefs are what resolution made of them.

Claims and beliefs are hash-partitioned by subject and carry no foreign keys, which would cost two thirds of the
speed of a bulk load. `claims.writing` is their only writer.
"""

from datetime import timedelta

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from claims.resolution.types import CERTAIN, DEFAULT_EPSILON, FOREVER
from claims.values import SUBJECT_KINDS, ValueType

ACCOUNT, PERSON = SUBJECT_KINDS


class Subject(models.Model):
    """One key of an account or a person. A merged key points at its head, which holds the beliefs of them all."""

    id = models.BigAutoField(primary_key=True)
    key = models.TextField(db_collation="C")
    kind = models.TextField(choices=[(kind, kind) for kind in SUBJECT_KINDS])
    merged_into = models.ForeignKey(
        "self", models.DO_NOTHING, null=True, related_name="members", db_constraint=False, db_index=False
    )
    ever_merged = models.BooleanField(db_default=False)  # as head or member; spares all others the look-up
    touched_by_erasure = models.BooleanField(db_default=False)  # only then are its facts checked for tombstones
    created_at = models.DateTimeField()
    stamped_at = models.DateTimeField()  # the known time of its latest write

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key"], name="subject_key")]
        indexes = [models.Index(fields=["merged_into"], name="subject_members", condition=Q(merged_into__isnull=False))]


class Membership(models.Model):
    """When a key was known to belong to another subject, so that a past read follows the merges of its day."""

    id = models.BigAutoField(primary_key=True)
    member = models.ForeignKey(Subject, models.DO_NOTHING, related_name="+", db_constraint=False)
    head = models.ForeignKey(Subject, models.DO_NOTHING, related_name="+", db_constraint=False)
    known_from = models.DateTimeField()
    known_to = models.DateTimeField(db_default=FOREVER)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)


class Predicate(models.Model):
    """A kind of fact. Users know it as a field."""

    id = models.SmallAutoField(primary_key=True)
    name = models.TextField(unique=True)
    label = models.TextField()
    type = models.TextField(choices=[(kind.value, kind.value) for kind in ValueType])
    many = models.BooleanField(default=False)
    applies_to = models.TextField(blank=True, default="")  # the kind of subject whose forms offer it; blank for both
    epsilon = models.SmallIntegerField(default=DEFAULT_EPSILON)
    epsilon_pending = models.BooleanField(db_default=False)  # it has changed, and older slots are still to follow
    allowed = models.JSONField(default=dict, blank=True)  # allowed value -> its aliases; empty allows any
    stale_after = models.DurationField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(condition=Q(epsilon__range=(0, CERTAIN)), name="predicate_epsilon"),
            models.CheckConstraint(condition=Q(stale_after__gt=timedelta(0)), name="predicate_stale_after"),
        ]

    def __str__(self) -> str:
        return self.label

    @property
    def is_reference(self) -> bool:
        return self.type in SUBJECT_KINDS


class Source(models.Model):
    """A system or a team that states facts."""

    id = models.AutoField(primary_key=True)
    name = models.TextField()
    confidence = models.SmallIntegerField(null=True, blank=True)
    confidence_by_predicate = models.JSONField(default=dict, blank=True)  # predicate name -> confidence

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(Lower("name"), name="source_name"),
            models.CheckConstraint(condition=Q(confidence__range=(0, CERTAIN)), name="source_confidence"),
        ]

    def __str__(self) -> str:
        return self.name


def _unchecked(to: type[models.Model] | str, *, null: bool = False) -> models.ForeignKey:
    return models.ForeignKey(to, models.DO_NOTHING, null=null, related_name="+", db_constraint=False, db_index=False)


class Claim(models.Model):
    """What a source said. Its content never changes, except by erasure."""

    id = models.BigIntegerField(primary_key=True)
    subject = _unchecked(Subject)  # the key it was said of, whatever merges came later
    observed_at = models.DateTimeField()
    recorded_at = models.DateTimeField()
    valid_from = models.DateTimeField(null=True)
    valid_to = models.DateTimeField(null=True)
    repeats = models.BigIntegerField(null=True)  # a repeat is stored only where the answer depends on it
    submitted_by = _unchecked(settings.AUTH_USER_MODEL, null=True)
    import_id = models.IntegerField(null=True)
    source = _unchecked(Source)
    predicate = _unchecked(Predicate)
    confidence = models.SmallIntegerField()
    # Without a value it is a claim of nothing; for a many-valued predicate, `fact` then says which value went.
    value = models.TextField(null=True)  # noqa: DJ001
    fact = models.TextField(null=True)  # noqa: DJ001
    record = models.TextField()
    reason = models.TextField()


class Decision(models.Model):
    """What a person did about a slot."""

    class Action(models.TextChoices):
        END = "end"
        SUPPRESS = "suppress"
        CORRECT = "correct"
        SETTLE = "settle"
        RETRACT = "retract"
        LIFT = "lift"

    id = models.BigIntegerField(primary_key=True)
    subject = _unchecked(Subject)
    predicate = _unchecked(Predicate)
    action = models.TextField(choices=Action.choices)
    value = models.TextField(null=True)  # noqa: DJ001  # `value` and `fact` read as in a claim
    fact = models.TextField(null=True)  # noqa: DJ001
    valid_from = models.DateTimeField(null=True)
    valid_to = models.DateTimeField(null=True)
    targets = ArrayField(models.BigIntegerField(), default=list)  # the claims or decisions it retracts or lifts
    user = _unchecked(settings.AUTH_USER_MODEL, null=True)
    recorded_at = models.DateTimeField()
    reason = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["subject", "predicate"], name="decision_slot"),
            models.Index(fields=["subject"], name="decision_suppressions", condition=Q(action="suppress")),
        ]


class Belief(models.Model):
    """One value's standing over a rectangle of valid time by known time. Only `known_to` is written later, once."""

    id = models.BigIntegerField(primary_key=True)
    subject = _unchecked(Subject)  # always a head, as of its known time
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField()
    known_from = models.DateTimeField()
    known_to = models.DateTimeField()
    predicate = _unchecked(Predicate)
    standing = models.SmallIntegerField()
    ending = models.SmallIntegerField()
    dated = models.BooleanField()
    value = models.TextField()
    fact = models.TextField()
    claims = ArrayField(models.BigIntegerField())


class Sighting(models.Model):
    """The latest repeat of a claim. It matters only if an older, different value arrives late."""

    claim_id = models.BigIntegerField(primary_key=True)
    subject = _unchecked(Subject)
    predicate = _unchecked(Predicate)
    observed_at = models.DateTimeField()
    valid_from = models.DateTimeField(null=True)
    valid_to = models.DateTimeField(null=True)
    confidence = models.SmallIntegerField()
    record = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["subject", "predicate"], name="sighting_slot")]


class Reassertion(models.Model):
    """How often a source has sent a value since it was suppressed."""

    id = models.BigAutoField(primary_key=True)
    subject = _unchecked(Subject)
    suppression = _unchecked(Decision)
    source = _unchecked(Source)
    times = models.IntegerField()
    last_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["suppression", "source"], name="reassertion_once")]
        indexes = [models.Index(fields=["subject"], name="reassertion_subject")]


class Feed(models.Model):
    """One table that a source sends again and again: the same predicates of one kind of subject."""

    id = models.AutoField(primary_key=True)
    source = models.ForeignKey(Source, models.PROTECT, related_name="feeds")
    prefix = models.TextField()  # how its subjects' keys start
    predicates = ArrayField(models.SmallIntegerField())
    full = models.BooleanField()  # each delivery is a full export
    deliveries = ArrayField(models.DateTimeField(), default=list)  # when each finished one was observed, ascending
    begun_at = models.DateTimeField(null=True)  # the latest such time of any that was begun, finished or not

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "prefix", "predicates", "full"], name="feed_shape")]


class FeedRow(models.Model):
    """What a feed last said of one subject, as a digest, so that an unchanged row costs one comparison."""

    pk = models.CompositePrimaryKey("feed_id", "key_hash")
    key_hash = models.BigIntegerField()
    subject = _unchecked(Subject)
    last_seen = models.DateTimeField(null=True)  # null while it was in the feed's latest delivery
    feed = _unchecked(Feed)
    stated = models.IntegerField(db_default=0)  # how many values the row has
    digest = models.BinaryField(null=True)  # null where the next delivery must be looked at in full
    blank = ArrayField(models.SmallIntegerField(), null=True)  # the predicates that the row left empty
