"""What allauth reports about sign-ins and credentials, written to the audit log."""

from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from django.contrib.auth.signals import user_logged_out
from django.dispatch import Signal, receiver

from access.audit import audit
from access.models import User

_ACTIONS = {
    user_logged_out: "user.signed_out",
    account.password_changed: "user.password_changed",
    mfa.authenticator_reset: "user.recovery_codes_renewed",
}


@receiver(list(_ACTIONS))
def own_action(signal: Signal, user: User | None, **_: Any) -> None:
    if user is not None:
        audit(_ACTIONS[signal], by=user)


@receiver(account.user_logged_in)
def signed_in(user: User, sociallogin: object = None, **_: Any) -> None:
    audit("user.signed_in", by=user, single_sign_on=sociallogin is not None)


@receiver([mfa.authenticator_added, mfa.authenticator_removed])
def two_factor_changed(signal: Signal, user: User, authenticator: Any, **_: Any) -> None:
    if authenticator.type == authenticator.Type.TOTP:
        audit("user.two_factor_on" if signal is mfa.authenticator_added else "user.two_factor_off", by=user)


@receiver(mfa.authentication_failed)
def wrong_code(user: User, **_: Any) -> None:
    audit("user.sign_in_failed", by=None, user=user.pk, second_factor=True)
