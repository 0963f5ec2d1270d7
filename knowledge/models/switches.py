from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


class Switches(models.Model):
    """One row: what an admin has decided about answers and extraction."""

    id = models.BooleanField(primary_key=True, default=True)
    answers = models.BooleanField(default=True)
    extraction = models.BooleanField(default=True)
    conversation_days = models.PositiveSmallIntegerField(
        default=90, validators=[MinValueValidator(1), MaxValueValidator(3650)]
    )

    class Meta:
        constraints = [models.CheckConstraint(condition=models.Q(id=True), name="knowledge_switches_one_row")]
