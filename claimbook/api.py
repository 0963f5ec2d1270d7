"""The JSON API at /api/v1. Each app adds its router here, with paths that have no trailing slash."""

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger

from gate.errors import Refused

api = NinjaAPI(
    title="Claimbook",
    version="1",
    urls_namespace="api",
    docs=Swagger(settings={"validatorUrl": None}),
)


@api.exception_handler(Refused)
def explain_refusal(request: HttpRequest, refusal: Refused) -> HttpResponse:
    return api.create_response(request, {"detail": str(refusal)}, status=refusal.status)
