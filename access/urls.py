from django.urls import path

from access.views import first_admin

app_name = "access"

urlpatterns = [
    path("welcome/<str:key>/", first_admin.first_admin, name="first_admin"),
]
