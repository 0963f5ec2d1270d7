from django.db import models


class SharedSettings(models.Model):
    """One row: a digest of each setting that all the hosts of this database must have in common."""

    id = models.BooleanField(primary_key=True, default=True)
    secret_key = models.UUIDField()
    ledger = models.UUIDField()
    files = models.UUIDField()
    broker = models.UUIDField()
    cache = models.UUIDField()

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=True), name="shared_settings_one_row")]
