from allauth.account.auth_backends import AuthenticationBackend

from access.models import User


class Backend(AuthenticationBackend):
    def user_can_authenticate(self, user: User) -> bool:
        """Django asks on every request, so a session ends at the moment its account does."""
        return user.is_current
