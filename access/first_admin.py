"""The link with which an empty installation gets its first admin. It stops working once there is one."""

from datetime import timedelta

from django.core import signing
from django.db import transaction
from django.urls import reverse

from access.installation import change_installation, installation
from access.models import Installation, User
from access.roles import Role
from access.users import add_user
from gate.errors import NotFound

LIFETIME = timedelta(days=1)
_SALT = "access.first_admin"


def first_admin_path() -> str | None:
    if _has_admin():
        return None
    return reverse("access:first_admin", args=[signing.dumps(installation().pk, salt=_SALT)])


def check_link(key: str) -> None:
    try:
        signing.loads(key, salt=_SALT, max_age=LIFETIME)
    except signing.BadSignature:
        raise NotFound("This link is wrong or has expired. Start Claimbook again and it prints a new one.") from None
    if _has_admin():
        raise NotFound("This link has been used: Claimbook already has an admin.")


@transaction.atomic
def create_first_admin(*, key: str, username: str, name: str, email: str, password: str, **settings: str) -> User:
    """The first admin is an agent too, so that they can start work at once."""
    Installation.objects.select_for_update().get(pk=installation().pk)
    check_link(key)
    roles = [Role.AGENT, Role.ADMIN]
    user = add_user(username=username, name=name, email=email, password=password, roles=roles, by=None)
    change_installation(by=user, **settings)
    return user


def _has_admin() -> bool:
    return User.objects.filter(roles__contains=[Role.ADMIN]).exists()
