import base64

from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from erasure.models import Request
from gate.keys import derived_key


class Kind(models.TextChoices):
    BUCKET = "bucket", "S3 bucket"
    WEBHOOK = "webhook", "Webhook"
    MANUAL = "manual", "Manual store"


class Store(models.Model):
    kind = models.TextField(choices=Kind.choices)
    name = models.TextField()
    url = models.TextField(blank=True)  # the webhook, or the S3 server
    bucket = models.TextField(blank=True)
    region = models.TextField(blank=True)
    access_key = models.TextField(blank=True)
    prefixes = ArrayField(models.TextField(), default=list)
    instructions = models.TextField(blank=True)
    sealed_secret = models.BinaryField(default=b"")
    removed_at = models.DateTimeField(null=True)  # The row stays, for the erasures that were under way.

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(removed_at=None), name="store_name_once")
        ]

    @property
    def secret(self) -> str:
        return _cipher().decrypt(base64.urlsafe_b64encode(self.sealed_secret)).decode()

    @secret.setter
    def secret(self, secret: str) -> None:
        # As raw bytes: in a text of random letters, the sweep could find someone's short name.
        self.sealed_secret = base64.urlsafe_b64decode(_cipher().encrypt(secret.encode()))

    @property
    def check_name(self) -> str:
        return f"store:{self.id}"


class Statement(models.Model):
    """An officer's word on a store that Claimbook cannot erase in: it was done by hand, or the copy is retained."""

    request = models.ForeignKey(Request, models.CASCADE, related_name="+")
    store = models.ForeignKey(Store, models.PROTECT, related_name="+")
    retained = models.BooleanField()
    text = models.TextField()  # how it was erased, or the ground for keeping it
    expires_on = models.DateField(null=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["request", "store"], name="statement_once")]


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(derived_key("outside stores")))
