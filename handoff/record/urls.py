from django.urls import path

from handoff.record import views

urlpatterns = [
    path("accounts/new/", views.new_record, {"kind": "account"}, name="new_account"),
    path("people/new/", views.new_record, {"kind": "person"}, name="new_person"),
    path("records/<int:pk>/", views.overview, name="subject"),
    path("records/<int:pk>/fields/<int:predicate_id>/", views.overview, name="why"),
]
