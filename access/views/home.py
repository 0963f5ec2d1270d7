from django.http import HttpResponse
from django.shortcuts import redirect

from access.policy import UserRequest, allow_signed_in, path_open_to
from access.roles import Role

# A user with several roles lands on the first that they hold.
LANDING = {
    Role.AGENT: "handoff:accounts",
    Role.PRIVACY: "erasure:queue",
    Role.AUDITOR: "access:audit",
    Role.ADMIN: "access:users",
}


@allow_signed_in
def home(request: UserRequest) -> HttpResponse:
    paths = (path_open_to(request.user, route) for role, route in LANDING.items() if request.user.has_role(role))
    return redirect(next(filter(None, paths), "access:notices"))
