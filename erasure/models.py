import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

# A request's kind is one of these, or that of a `gate.personal_data.Removable`, such as "import".
PERSON, RESTRICTION, VALUE = "person", "restriction", "value"


class State(models.TextChoices):
    ACCEPTED = "accepted"
    BLOCKED = "blocked"
    PURGED = "purged"
    VERIFIED = "verified"
    INCOMPLETE = "incomplete"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    LIFTED = "lifted"  # only a restriction


UNDER_WAY = (State.BLOCKED, State.PURGED, State.INCOMPLETE)
OPEN = (State.ACCEPTED, *UNDER_WAY)


class Step(models.TextChoices):
    """What the background work does next. A retry goes through them again while the state stays `incomplete`."""

    NONE = ""
    PURGE = "purge"
    OUTSIDE = "outside"
    SCRUB = "scrub"
    VERIFY = "verify"
    SIGN = "sign"


def _user() -> models.ForeignKey:
    return models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")


class Request(models.Model):
    """A request to erase or restrict a person, or to remove a value or a thing."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.TextField(default=PERSON)
    state = models.TextField(choices=State.choices, default=State.ACCEPTED)

    # What it is about. No foreign keys: the request outlives these rows.
    about_id = models.BigIntegerField(null=True)  # the subject's id, or the thing's
    predicate_id = models.SmallIntegerField(null=True)
    fact_id = models.TextField(blank=True)  # the keyed hash of a value

    # The form. The purge empties it.
    name = models.TextField(blank=True)
    email = models.TextField(blank=True)
    phone = models.TextField(blank=True)
    reason = models.TextField(blank=True)

    received_on = models.DateField()
    due_on = models.DateField()
    filed_at = models.DateTimeField(default=timezone.now)
    filed_by = _user()

    extended_at = models.DateTimeField(null=True)
    extension_reason = models.TextField(blank=True)
    reminded = models.TextField(blank=True)  # the occasion of the latest reminder
    replied_at = models.DateTimeField(null=True)  # when the person was told the outcome

    identity_check = models.TextField(blank=True)
    approved_at = models.DateTimeField(null=True)
    approved_by = _user()
    sole_officer = models.BooleanField(default=False)  # the filer approved, there being no other officer
    ledger_position = models.BigIntegerField(null=True)  # of the approval
    address_ids = ArrayField(models.TextField(), default=list)  # keyed hashes, to find the receipt again

    held_at = models.DateTimeField(null=True)  # set while a legal hold is on
    hold_ground = models.TextField(blank=True)
    released_at = models.DateTimeField(null=True)

    closed_at = models.DateTimeField(null=True)  # rejected, withdrawn, or a restriction lifted
    closed_by = _user()
    ground = models.TextField(blank=True)

    step = models.TextField(choices=Step.choices, default=Step.NONE, blank=True)
    failures = models.IntegerField(default=0)
    retry_at = models.DateTimeField(null=True)
    needs_scrub = models.BooleanField(default=True)
    scrub_asked = models.BooleanField(default=False)
    purged_at = models.DateTimeField(null=True)
    scrubbed_at = models.DateTimeField(null=True)
    verified_at = models.DateTimeField(null=True)
    replayed_at = models.DateTimeField(null=True)  # when it was last applied from the ledger, as after a restore
    tombstones_lifted_at = models.DateTimeField(null=True)

    # Noted before the purge, for the verification and the receipt.
    removed = models.JSONField(default=dict)  # label of a place -> count
    unresolved = ArrayField(models.TextField(), default=list)
    valid_instants = ArrayField(models.DateTimeField(), default=list)
    known_instants = ArrayField(models.DateTimeField(), default=list)
    touched_subjects = ArrayField(models.BigIntegerField(), default=list)
    control_id = models.BigIntegerField(null=True)
    kept = models.JSONField(default=dict)  # how many identifiers the officer kept, and how many matches that excused

    class Meta:
        indexes = [models.Index(fields=["state", "due_on"], name="request_queue")]

    @property
    def reference(self) -> str:
        digits = self.id.hex.upper()
        return f"ER-{digits[:4]}-{digits[4:8]}-{digits[8:12]}"

    @property
    def is_about_person(self) -> bool:
        return self.kind in (PERSON, RESTRICTION)

    @property
    def subject_id(self) -> int | None:
        return self.about_id if self.kind in (PERSON, RESTRICTION, VALUE) else None


class Result(models.TextChoices):
    PASSED = "passed"
    FAILED = "failed"
    WAITING = "waiting"
    ATTESTED = "attested"  # a person's word, not a check
    RETAINED = "retained"  # a copy that stays; `detail` is the ground


class Check(models.Model):
    """The latest outcome of one check. Its texts go on the receipt, so they never hold personal data."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="checks")
    step = models.TextField(choices=Step.choices)
    name = models.TextField()
    label = models.TextField()
    result = models.TextField(choices=Result.choices)
    examined = models.BigIntegerField(default=0)
    found = models.BigIntegerField(default=0)
    detail = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["request", "step", "name"], name="check_once")]


class Receipt(models.Model):
    request = models.OneToOneField(Request, models.PROTECT, primary_key=True, related_name="receipt")
    document = models.JSONField()  # signed; see erasure.receipts


class Recipient(models.Model):
    """Someone who has a copy of the data and is to be told of the request."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="recipients")
    name = models.TextField()
    notified_at = models.DateTimeField(null=True)
    notified_by = _user()

    class Meta:
        ordering = ["id"]
