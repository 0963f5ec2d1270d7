"""Messages as text, each part with its author, and the facts proposed from them."""

import uuid

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from claims.models import Predicate, Subject


def _subject() -> models.ForeignKey:
    return models.ForeignKey(Subject, models.DO_NOTHING, null=True, related_name="+", db_constraint=False)


class Message(models.Model):
    class Kind(models.TextChoices):
        EMAIL = "email", "E-mail"
        TRANSCRIPT = "transcript"
        NOTE = "note"

    class Extraction(models.TextChoices):
        WAITING = "waiting", "It is waiting to be read for facts."
        RULES = "rules", "It was read for facts by the built-in rules."
        MODEL = "model", "It was read for facts by the built-in rules and the language model."
        MODEL_FAILED = "model failed", "The language model gave no usable reply, so only the built-in rules read it."
        OFF = "off", "It was not read for facts, because an admin had switched that off."
        FAILED = "failed", "Reading it for facts failed. The server's log says where."

    digest = models.CharField(max_length=32, unique=True, db_collation="C")  # keyed, of the message as it came
    kind = models.TextField(choices=Kind.choices)
    title = models.TextField()
    account = _subject()
    sent_at = models.DateTimeField()
    dated = models.BooleanField()  # if not, `sent_at` is when it was added
    part_count = models.IntegerField()  # as it came, so that a page can say that some are gone
    recorded_at = models.DateTimeField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    extraction = models.TextField(choices=Extraction.choices, default=Extraction.WAITING)

    class Meta:
        indexes = [
            models.Index(fields=["-sent_at", "-id"], name="message_newest"),
            models.Index(fields=["id"], name="message_waiting", condition=Q(extraction="waiting")),
        ]

    @property
    def heading(self) -> str:
        return self.title or f"{self.get_kind_display()} without a subject"


class Participant(models.Model):
    """Someone as one message names them."""

    class Role(models.TextChoices):
        SENDER = "sender"
        RECIPIENT = "recipient"
        SPEAKER = "speaker"
        QUOTED = "quoted"

    message = models.ForeignKey(Message, models.CASCADE, related_name="participants")
    role = models.TextField(choices=Role.choices)
    subject = _subject()
    name = models.TextField()
    address = models.TextField(db_index=True, db_collation="C")
    said_at = models.DateTimeField(null=True)  # null where the message does not say
    passages = ArrayField(models.BigIntegerField(), default=list)  # of what they wrote in it

    @property
    def label(self) -> str:
        return self.name or self.address or "Someone unnamed"


class Part(models.Model):
    """One author's unbroken stretch of text."""

    author = models.ForeignKey(Participant, models.CASCADE, related_name="parts")
    position = models.IntegerField()
    text = models.TextField()
    digest = models.CharField(max_length=32, db_index=True, db_collation="C")  # keyed; a quotation of it has the same


class Proposal(models.Model):
    """A fact that a message seems to state. It is no claim until an agent accepts it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)  # also the record of its claim
    part = models.ForeignKey(Part, models.CASCADE, related_name="proposals")
    predicate = models.ForeignKey(Predicate, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False)
    value = models.TextField()  # empty for a champion
    name = models.TextField()  # of the champion or the title's holder, as written
    person = _subject()  # who that is, if known
    quote = models.TextField()
    by_model = models.BooleanField()
    state = models.TextField(choices=State.choices, default=State.WAITING)
    subject = _subject()  # of its claim
    claim_id = models.BigIntegerField(null=True)  # an earlier one, if this only repeated it
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    decided_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["part"], name="proposal_waiting", condition=Q(state="waiting"))]
