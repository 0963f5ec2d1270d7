from django.urls import path

from claims.admin_pages import views

app_name = "claims"

urlpatterns = [
    path("settings/fields/", views.fields, name="fields"),
    path("settings/fields/new/", views.new_field, name="new_field"),
    path("settings/fields/<int:pk>/", views.field, name="field"),
    path("settings/fields/trust/<int:pk>/", views.source_trust, name="source_trust"),
]
