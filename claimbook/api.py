"""The JSON API at /api/v1. Each app adds its router here, with paths that have no trailing slash."""

from django.conf import settings
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI, Swagger
from ninja.renderers import JSONRenderer
from pydantic_core import to_json

from access.policy import public
from claimbook.operations.metrics import router as metrics_router
from claims.api import router as claims_router
from erasure.api import router as erasure_router
from erasure.document_removal import router as document_removal_router
from gate.errors import DATABASE_AWAY, Refused, Unavailable
from imports.api import router as imports_router
from knowledge.answers.api import router as answers_router
from knowledge.documents.api import router as documents_router
from knowledge.messages.api import router as messages_router


class ExactRenderer(JSONRenderer):
    """Django's encoder cuts times to milliseconds, and a `recorded_at` cut short would not see its own write."""

    def render(self, request: HttpRequest, data: object, *, response_status: int) -> bytes:
        return to_json(data, fallback=str)


class LocalSwagger(Swagger):
    template_cdn = str(settings.NINJA_DIR / "templates" / Swagger.template)  # what ninja renders when it is no app


api = NinjaAPI(
    renderer=ExactRenderer(),
    title="Claimbook",
    version="1",
    urls_namespace="api",
    docs_decorator=public,
    docs=LocalSwagger(settings={"validatorUrl": None}),
)
api.add_router("", claims_router)
api.add_router("", imports_router)
api.add_router("", erasure_router)
api.add_router("", metrics_router)
api.add_router("", documents_router)
api.add_router("", document_removal_router)
api.add_router("", answers_router)
api.add_router("", messages_router)


@api.exception_handler(Refused)
def explain_refusal(request: HttpRequest, refusal: Refused) -> HttpResponse:
    return api.create_response(request, {"detail": str(refusal)}, status=refusal.status)


@api.exception_handler(OperationalError)
def explain_outage(request: HttpRequest, error: OperationalError) -> HttpResponse:
    return explain_refusal(request, Unavailable(DATABASE_AWAY))
