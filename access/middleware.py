from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from access.installation import pinned_installation

Handler = Callable[[HttpRequest], HttpResponse]


def installation_middleware(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        with pinned_installation():
            return get_response(request)

    return middleware
