"""The way back, for a button that several pages show."""

from django.http import HttpRequest, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme


def go_back(request: HttpRequest, otherwise: str) -> HttpResponseRedirect:
    """To the page that the form names as `next`, if that is one of ours."""
    path = request.POST.get("next", "")
    return HttpResponseRedirect(path if url_has_allowed_host_and_scheme(path, allowed_hosts=None) else otherwise)
