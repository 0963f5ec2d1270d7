"""Adding and changing users."""

from collections.abc import Collection
from datetime import datetime

from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from access.audit import audit
from access.models import User
from access.roles import Role
from gate.errors import NotFound, Refused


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
    _validate(user, password)
    user.save()
    _audit_user("user.added", user, by=by)
    return user


def _known(roles: Collection[str]) -> list[str]:
    if not roles or not set(roles) <= set(Role.values):
        raise Refused(f"A user needs one or more of these roles: {', '.join(Role.values)}.")
    return [role for role in Role.values if role in roles]


def _validate(user: User, password: str | None = None) -> None:
    try:
        user.full_clean()
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None


def _audit_user(action: str, user: User, *, by: User | None) -> None:
    roles = dict.fromkeys(user.roles, True)
    audit(action, by=by, subject_id=None, user=user.pk, expires_at=user.expires_at, **roles)
