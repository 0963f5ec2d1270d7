from django.urls import include, path

from claimbook.api import api
from claimbook.operations.outages import answer_failure

handler500 = answer_failure

urlpatterns = [
    path("api/v1/", api.urls),
    path("", include("access.urls")),
    path("", include("access.signin.urls")),
    path("", include("claims.urls")),
    path("", include("imports.urls")),
    path("", include("handoff.urls")),
    path("", include("erasure.urls")),
    path("", include("knowledge.urls")),
]
