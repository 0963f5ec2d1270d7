"""API tokens: made once, shown once, stored as a digest."""

import hashlib
import secrets

from django.db import transaction
from django.utils import timezone

from access.audit import audit
from access.models import Token, User
from access.roles import Role
from gate.errors import Forbidden, NotFound, Refused

PREFIX = "cb_"
LONGEST_SOURCE = 100


@transaction.atomic
def create_token(*, user: User, by: User | None, label: str = "", source: str | None = None) -> str:
    """Return the new token's secret, which cannot be read again."""
    if not user.is_current:
        raise Refused(f"{user.username} is deactivated or expired, so a token would not work.")
    if source is not None:
        source = source.strip()
        if not 0 < len(source) <= LONGEST_SOURCE:
            raise Refused(f"A source's name has 1 to {LONGEST_SOURCE} characters.")
        if not user.has_role(Role.AGENT):
            raise Refused(f"A token for a source writes claims, which needs the agent role; {user.username} lacks it.")
    secret = PREFIX + secrets.token_urlsafe(32)
    token = Token.objects.create(
        user=user, label=label, source=source, digest=_digest(secret), last_characters=secret[-4:]
    )
    audit("token.created", by=by, token=token.pk, user=user.pk, one_source=source is not None)
    return secret


@transaction.atomic
def revoke_token(*, token_id: int, by: User) -> None:
    token = Token.objects.select_for_update().filter(pk=token_id).first()
    if token is None:
        raise NotFound("There is no such token.")
    if token.user_id != by.pk and not by.has_role(Role.ADMIN):
        raise Forbidden("Only an admin can revoke another user's token.")
    if token.revoked_at is None:
        token.revoked_at = timezone.now()
        token.save(update_fields=["revoked_at"])
        audit("token.revoked", by=by, token=token.pk, user=token.user_id)


def working_token(secret: str) -> Token | None:
    """One indexed query, and one write on the first use of each day."""
    try:
        token = Token.objects.select_related("user").get(digest=_digest(secret), revoked_at=None)
    except Token.DoesNotExist:
        return None
    if not token.user.is_current:
        return None
    if token.last_used_on != (today := timezone.localdate()):
        Token.objects.filter(pk=token.pk).update(last_used_on=today)
    return token


def _digest(secret: str) -> bytes:
    # 256 random bits cannot be guessed, so a fast hash without salt is enough.
    return hashlib.sha256(secret.encode()).digest()
