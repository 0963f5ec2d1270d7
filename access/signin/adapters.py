"""Where allauth's defaults give way to ours."""

import base64
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from cryptography.fernet import Fernet
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from access.audit import audit
from access.models import User
from gate.errors import Forbidden
from gate.keys import derived_key

_WRONG = "That name and password do not match."


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": _WRONG,
        "username_password_mismatch": _WRONG,
        "too_many_login_attempts": "Too many failed attempts. Try again in five minutes.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def pre_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse | None:
        if not user.is_current:
            audit("user.sign_in_failed", by=None, user=user.pk, closed_account=True)
            raise Forbidden("This account has expired or was deactivated. An admin can open it again.")
        return super().pre_login(request, user, **options)

    def authentication_failed(self, request: HttpRequest, **credentials: Any) -> None:
        name = credentials.get("username") or credentials["email"]
        user = User.objects.filter(Q(username__iexact=name) | Q(email__iexact=name)).first()
        audit("user.sign_in_failed", by=None, user=user.pk if user else None)


class TwoFactorAdapter(DefaultMFAAdapter):
    """Secrets are encrypted with a key that is not in the database, so a backup alone yields no codes."""

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return _cipher().decrypt(encrypted_text).decode()


def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(derived_key("two-factor")))


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    @transaction.atomic
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """A first sign-in ties the provider's identity to the user who has its verified address. Nobody is added."""
        if sociallogin.is_existing:
            return
        verified = [address.email.lower() for address in sociallogin.email_addresses if address.verified]
        if not verified:
            raise Forbidden("Your identity provider did not vouch for your e-mail address.")
        user = User.objects.current().filter(email__in=verified).first()
        if user is None:
            raise Forbidden("No user here has your e-mail address. Ask an admin to invite you.")
        # An address can pass to a new employee, who must not inherit the account with it.
        if SocialAccount.objects.filter(user=user).exists():
            raise Forbidden("This user is tied to another identity at your provider. Ask an admin to reset that.")
        sociallogin.user = sociallogin.account.user = user
        sociallogin.account.save()
        audit("user.identity_linked", by=user)
