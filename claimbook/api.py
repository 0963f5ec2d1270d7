"""The JSON API at /api/v1. Each app adds its router here, with paths that have no trailing slash."""

from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.renderers import JSONRenderer
from pydantic_core import to_json

from access.policy import public
from claims.api import router as claims_router
from erasure.api import router as erasure_router
from gate.errors import Refused


class ExactRenderer(JSONRenderer):
    """Django's encoder cuts times to milliseconds, and a `recorded_at` cut short would not see its own write."""

    def render(self, request: HttpRequest, data: object, *, response_status: int) -> bytes:
        return to_json(data, fallback=str)


api = NinjaAPI(
    renderer=ExactRenderer(),
    title="Claimbook",
    version="1",
    urls_namespace="api",
    docs_decorator=public,
    docs=Swagger(settings={"validatorUrl": None}),
)
api.add_router("", claims_router)
api.add_router("", erasure_router)


@api.exception_handler(Refused)
def explain_refusal(request: HttpRequest, refusal: Refused) -> HttpResponse:
    return api.create_response(request, {"detail": str(refusal)}, status=refusal.status)
