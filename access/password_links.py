"""Invitations and password resets. Both are a link that works for three days, until a password is chosen with it."""

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse

from access.audit import audit
from access.installation import installation
from access.models import User
from access.users import validate_user
from gate.errors import Conflict, NotFound


def password_link(user: User) -> str:
    return settings.BASE_URL + reverse("new_password", args=[user.pk, default_token_generator.make_token(user)])


@transaction.atomic
def issue_link(*, user: User, by: User | None) -> str | None:
    """Mail the link if an admin asks and mail can reach the user. Otherwise return it, to be passed on by hand."""
    if not user.is_current:
        raise Conflict(f"{user} is deactivated or expired, so a link would not work.")
    mailed = by is not None and settings.EMAIL_CONFIGURED and bool(user.email)
    if mailed:
        _queue_mail(user)
    audit("user.link_issued", by=by, user=user.pk, mailed=mailed)
    return None if mailed else password_link(user)


def ask_for_reset(*, email: str) -> None:
    """Says nothing of whether the address is known. Those who only use single sign-on get no password this way."""
    user = User.objects.current().filter(email=email.lower()).first()
    if user is not None and user.has_usable_password():
        _queue_mail(user)


def mail_link(*, user_id: int) -> None:
    user = User.objects.get(pk=user_id)
    is_invitation = user.last_login is None and not user.has_usable_password()
    context = {
        "user": user,
        "is_invitation": is_invitation,
        "organisation": installation().organisation,
        "link": password_link(user),
        "single_sign_on_url": settings.BASE_URL + reverse("account_login") if settings.OIDC_ISSUER else "",
    }
    subject = "You are invited to Claimbook" if is_invitation else "Choose a new password for Claimbook"
    send_mail(subject, render_to_string("access/password_link.txt", context), None, [user.email])


def owner_of_link(*, user_id: int, key: str) -> User:
    user = User.objects.current().filter(pk=user_id).first()
    if user is None or not default_token_generator.check_token(user, key):
        raise NotFound("This link has been used or has expired. Ask for a new one.")
    return user


@transaction.atomic
def choose_password(*, user_id: int, key: str, password: str) -> None:
    """Ends the user's sessions. Their second factor stays, so the link alone does not get past it."""
    User.objects.select_for_update(no_key=True).filter(pk=user_id).first()
    user = owner_of_link(user_id=user_id, key=key)
    validate_user(user, password)
    user.set_password(password)
    user.save(update_fields=["password"])
    audit("user.password_chosen", by=user)


def _queue_mail(user: User) -> None:
    from access.tasks import mail_link_task

    transaction.on_commit(lambda: mail_link_task.delay(user.pk))
