from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.urls import reverse

from access.models import User
from claims.models import Predicate, Subject


class Handoff(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        DECLINED = "declined"
        WITHDRAWN = "withdrawn"

    sender = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    receiver = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    known_at = models.DateTimeField()  # when it was sent: what the receiver was told is what was known then
    top_things = ArrayField(models.TextField())
    state = models.TextField(choices=State.choices, default=State.WAITING)
    closed_at = models.DateTimeField(null=True)
    closing_note = models.TextField(default="")

    def get_absolute_url(self) -> str:
        return reverse("handoff:handoff", args=[self.id])

    @property
    def is_waiting(self) -> bool:
        return self.state == self.State.WAITING

    def involves(self, user: User) -> bool:
        return user.id in (self.sender_id, self.receiver_id)

    def may_be_withdrawn_by(self, user: User) -> bool:
        """Once its sender has left, anyone may free its accounts."""
        return user.id == self.sender_id or not self.sender.is_current


class HandedAccount(models.Model):
    """Their ids rise in the order in which they are listed."""

    id = models.BigAutoField(primary_key=True)
    handoff = models.ForeignKey(Handoff, models.CASCADE, related_name="accounts")
    subject = models.ForeignKey(Subject, models.DO_NOTHING, related_name="+", db_constraint=False)
    is_waiting = models.BooleanField(default=True)  # as its handoff is; here for the constraint

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["subject"], condition=Q(is_waiting=True), name="one_waiting_handoff")
        ]


class ChecklistItem(models.Model):
    handoff = models.ForeignKey(Handoff, models.CASCADE, related_name="checklist")
    text = models.TextField()
    done_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)


class CarriedContest(models.Model):
    """A contest that the receiver takes over unsettled. It counts for as long as its rivals are the same."""

    handoff = models.ForeignKey(Handoff, models.CASCADE, related_name="carried", db_index=False)
    subject = models.ForeignKey(Subject, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False)
    predicate = models.ForeignKey(Predicate, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False)
    basis = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["handoff", "subject", "predicate"], name="carried_once")]
