"""Adding and changing users."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime

from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.password_validation import validate_password
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from access.audit import audit
from access.models import User
from access.notices import notify
from access.roles import Role
from gate.errors import Conflict, NotFound, Refused


def user_named(username: str) -> User:
    try:
        return User.objects.get_by_natural_key(username)
    except User.DoesNotExist:
        raise NotFound(f"There is no user named {username!r}.") from None


@transaction.atomic
def add_user(
    *,
    username: str,
    roles: Collection[str],
    by: User | None,
    name: str = "",
    email: str = "",
    password: str | None = None,
    expires_at: datetime | None = None,
) -> User:
    """Without a password, the user gets in by an invitation link or single sign-on."""
    user = User(username=username, name=name, email=email.lower(), roles=_known(roles), expires_at=expires_at)
    user.set_password(password)
    validate_user(user, password)
    user.save()
    _audit_user("user.added", user, by=by)
    return user


@transaction.atomic
def change_user(
    *, user_id: int, by: User, username: str, name: str, email: str, roles: Collection[str], expires_at: datetime | None
) -> None:
    with _changing(user_id) as user:
        new_address = user.email != email.lower()
        user.username, user.name, user.email = username, name, email.lower()
        user.roles, user.expires_at = _known(roles), expires_at
    _audit_user("user.changed", user, by=by, new_address=new_address)


@transaction.atomic
def set_active(*, user_id: int, active: bool, by: User) -> None:
    """Deactivating ends sessions and revokes tokens for good: they do not come back with the user."""
    with _changing(user_id) as user:
        user.is_active = active
    if not active:
        user.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        _end_sessions(user)
    audit("user.reactivated" if active else "user.deactivated", by=by, user=user.pk)


@transaction.atomic
def reset_sign_in(*, user: User, by: User | None) -> None:
    """For a lost phone or a new identity provider: drop the second factor and the tie to single sign-on."""
    Authenticator.objects.filter(user=user).delete()
    SocialAccount.objects.filter(user=user).delete()
    _end_sessions(user)
    notify(user, "An admin reset your two-factor sign-in. Set it up again.", reverse("mfa_index"))
    audit("user.sign_in_reset", by=by, user=user.pk)


@contextmanager
def _changing(user_id: int) -> Iterator[User]:
    """Save a change to a user, unless it would leave nobody to manage users."""
    lasting_admins = User.objects.current(Role.ADMIN).filter(expires_at=None)
    # Locked, or two admins could each remove the other.
    had_one = bool(lasting_admins.select_for_update(no_key=True).order_by("pk"))
    user = User.objects.select_for_update(no_key=True).get(pk=user_id)
    yield user
    validate_user(user)
    user.save()
    if had_one and not lasting_admins.exists():
        raise Conflict("Claimbook needs one active admin whose access does not expire. Make someone else admin first.")


def _end_sessions(user: User) -> None:
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()


def _known(roles: Collection[str]) -> list[str]:
    if not roles or not set(roles) <= set(Role.values):
        raise Refused(f"A user needs one or more of these roles: {', '.join(Role.values)}.")
    return [role for role in Role.values if role in roles]


def validate_user(user: User, password: str | None = None) -> None:
    try:
        user.full_clean()
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None


def _audit_user(action: str, user: User, *, by: User | None, **flags: bool) -> None:
    flags |= dict.fromkeys(user.roles, True)
    audit(action, by=by, subject_id=None, user=user.pk, expires_at=user.expires_at, **flags)
