from django.conf import settings
from django.db import models

from claims.models import Subject


class ActionMark(models.Model):
    """What someone did with an action, for the whole team. It lapses when the facts behind the action change."""

    class State(models.TextChoices):
        DONE = "done"
        SNOOZED = "snoozed"
        DISMISSED = "dismissed"

    subject = models.ForeignKey(Subject, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False)
    basis = models.BigIntegerField()
    state = models.TextField(choices=State.choices)
    until = models.DateField(null=True)  # the day on which a snoozed action is back
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    marked_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject", "basis"], name="action_marked_once")]
