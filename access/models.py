from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone

from access.roles import Role


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)

    def current(self, *roles: Role) -> models.QuerySet["User"]:
        """Those who can sign in today and, where roles are given, hold one of them."""
        users = self.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), is_active=True)
        return users.filter(roles__overlap=list(roles)) if roles else users


class User(AbstractBaseUser):
    """A colleague. Users are deactivated, never deleted, because history names them."""

    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    name = models.CharField(max_length=150, blank=True)
    email = models.EmailField("e-mail address", blank=True)
    roles = ArrayField(models.CharField(max_length=10, choices=Role.choices), default=list)
    is_active = models.BooleanField(default=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="user_username_once",
                violation_error_message="A user with this username already exists.",
            ),
            models.UniqueConstraint(
                Lower("email"),
                condition=~Q(email=""),
                name="user_email_once",
                violation_error_message="A user with this e-mail address already exists.",
            ),
        ]

    def __str__(self) -> str:
        return self.name or self.username

    def has_role(self, *roles: str) -> bool:
        """Whether the user holds any of these roles."""
        return any(role in self.roles for role in roles)

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def last_moment(self) -> datetime | None:
        """Access that expires at midnight is shown as lasting through the day before."""
        return self.expires_at - timedelta(microseconds=1) if self.expires_at else None

    @property
    def is_current(self) -> bool:
        return self.is_active and not self.is_expired

    @property
    def role_labels(self) -> list[str]:
        return [role.label for role in Role if role in self.roles]


class Token(models.Model):
    """An API token. Only its digest is stored; it acts with the roles that its user has at the time of each call."""

    user = models.ForeignKey(User, models.PROTECT, related_name="tokens")
    label = models.CharField(max_length=100, blank=True)
    digest = models.BinaryField(unique=True)
    last_characters = models.CharField(max_length=4)
    source = models.CharField(max_length=100, null=True, blank=True)  # noqa: DJ001 (None: not limited to a source)
    created_at = models.DateTimeField(default=timezone.now)
    last_used_on = models.DateField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)


class Installation(models.Model):
    """The settings that an admin chooses. There is one row: read it with `access.installation.installation()`."""

    id = models.SmallIntegerField(primary_key=True, default=1)
    organisation = models.CharField(max_length=100, blank=True)
    time_zone = models.CharField(max_length=64, default="UTC")
    currency = models.CharField(max_length=3, default="USD")
    phone_region = models.CharField(max_length=2, default="US")
    require_two_factor = models.BooleanField(default=False)
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="installation_once")]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


class AuditEntry(models.Model):
    """One link of the audit chain. Written only by `access.audit`; triggers refuse every change."""

    position = models.BigIntegerField(primary_key=True)
    segment = models.IntegerField()
    at = models.DateTimeField()
    action = models.CharField(max_length=64)
    # Without a constraint, an append takes no lock on the user's row while it holds the chain's.
    by = models.ForeignKey(User, models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+")
    subject_id = models.BigIntegerField(null=True)
    ids = models.JSONField(default=dict)
    digest = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["by", "position"], name="audit_by_user"),
            models.Index(fields=["action", "position"], name="audit_by_action"),
            models.Index(
                fields=["subject_id", "position"], condition=Q(subject_id__isnull=False), name="audit_by_subject"
            ),
            models.Index(fields=["at"], name="audit_by_time"),
        ]


class ChainCheck(models.Model):
    """The outcome of the last check of the whole chain, from which a page need only check what came after."""

    at = models.DateTimeField(default=timezone.now)
    position = models.BigIntegerField()
    digest = models.BinaryField()
    broken_at = models.BigIntegerField(null=True)


class Notice(models.Model):
    """Something that a user should look at. The text is fixed wording and never holds customer data."""

    user = models.ForeignKey(User, models.PROTECT, related_name="notices")
    text = models.CharField(max_length=300)
    url = models.CharField(max_length=300)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)
    awaits_mail = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["user"], condition=Q(read_at=None), name="notice_unread"),
            models.Index(fields=["created_at"], condition=Q(awaits_mail=True), name="notice_unmailed"),
        ]
