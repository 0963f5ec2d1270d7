from django.urls import path

from claimbook.api import api

urlpatterns = [
    path("api/v1/", api.urls),
]
