from django.conf import settings
from django.db import models


class WaitingSettlement(models.Model):
    """What is left of settling in bulk, until a worker has finished it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False)
    only_mine = models.BooleanField()
    predicate_id = models.SmallIntegerField(null=True)
    source_id = models.IntegerField()
    besides = models.JSONField()  # the head and the predicate of each contest that the user decided on themselves
    seen_at = models.DateTimeField()
    queued_at = models.DateTimeField(auto_now_add=True)
