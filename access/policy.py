"""Who may reach a page or an API route. Each declares it, and a test walks the URLs to find any that does not."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import NoReverseMatch, resolve, reverse
from ninja.security import HttpBearer

from access.models import Token, User
from access.roles import Role
from access.tokens import working_token
from gate.errors import Forbidden

View = Callable[..., HttpResponseBase]


class UserRequest(HttpRequest):
    """For annotations: a request that has passed `allow`."""

    user: User
    htmx: Any


class ApiRequest(UserRequest):
    """For annotations: a request that has passed `bearer`."""

    auth: Token


@dataclass(frozen=True)
class Policy:
    roles: tuple[Role, ...] = ()  # Empty: anyone who is signed in.
    public: bool = False

    def admits(self, user: User) -> bool:
        return not self.roles or user.has_role(*self.roles)


def require_role(user: User, *roles: Role) -> None:
    """Refuse a user who holds none of the roles."""
    if not Policy(roles).admits(user):
        raise Forbidden(f"This needs the {' or '.join(Role(role).label.lower() for role in roles)} role.")


def allow(*roles: Role) -> Callable[[View], View]:
    """Open a view to users who hold any of the roles."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not isinstance(request.user, User):
                # htmx would follow a redirect and put the sign-in page inside the current one.
                if "HX-Request" in request.headers:
                    return HttpResponse(status=401)
                return redirect_to_login(request.get_full_path())
            require_role(request.user, *roles)
            return view(request, *args, **kwargs)

        guarded.policy = Policy(roles)  # type: ignore[attr-defined]
        return guarded

    return decorate


def allow_signed_in(view: View) -> View:
    return allow()(view)


def public(view: View) -> View:
    view.policy = Policy(public=True)  # type: ignore[attr-defined]
    return view


def path_open_to(user: User, route: str) -> str | None:
    """The path of a named page, if there is such a page and its policy admits the user."""
    found = _page(route)
    return found[0] if found and found[1].admits(user) else None


@cache
def _page(route: str) -> tuple[str, Policy] | None:
    try:
        path = reverse(route)
    except NoReverseMatch:
        return None
    return path, getattr(resolve(path).func, "policy", Policy())


class Bearer(HttpBearer):
    def __init__(self, policy: Policy, *, source_tokens: bool) -> None:
        super().__init__()
        self.policy = policy
        self.source_tokens = source_tokens

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = working_token(token)
        if found is None:
            return None
        if found.source is not None and not self.source_tokens:
            raise Forbidden("This token can only write the claims of its source.")
        require_role(found.user, *self.policy.roles)
        request.user = found.user
        return found


def bearer(*roles: Role, source_tokens: bool = False) -> Bearer:
    """`auth=` for an API route; without roles, any user's token will do.

    A route that takes `source_tokens` must itself hold the caller to `request.auth.source` where that is not None.
    """
    return Bearer(Policy(roles), source_tokens=source_tokens)
