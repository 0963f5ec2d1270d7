from typing import Any

from allauth.account.authentication import get_authentication_records
from allauth.mfa.utils import is_mfa_enabled
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from access.installation import installation
from access.policy import Policy, View

_NEEDED_TO_SET_IT_UP = {"mfa_activate_totp", "account_reauthenticate"}


class RequireTwoFactorMiddleware(MiddlewareMixin):
    """Where the installation requires a second factor, a password alone leads only to the page that sets one up."""

    def process_view(self, request: HttpRequest, view: View, *_: Any) -> HttpResponse | None:
        policy: Policy | None = getattr(view, "policy", None)
        if not installation().require_two_factor or policy is None or policy.public:
            return None
        if (
            not request.user.is_authenticated
            or getattr(request.resolver_match, "view_name", "") in _NEEDED_TO_SET_IT_UP
        ):
            return None
        through_provider = any(
            record["method"] == "socialaccount" for record in get_authentication_records(request, request.user)
        )
        if through_provider or is_mfa_enabled(request.user):
            return None
        return HttpResponse(status=401) if "HX-Request" in request.headers else redirect("mfa_activate_totp")
