from django.urls import path

from access.views import first_admin, home, notices

app_name = "access"

urlpatterns = [
    path("", home.home, name="home"),
    path("welcome/<str:key>/", first_admin.first_admin, name="first_admin"),
    path("notices/", notices.notices, name="notices"),
    path("notices/<int:notice_id>/", notices.open_notice, name="open_notice"),
]
