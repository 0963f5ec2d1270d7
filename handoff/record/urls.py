from django.urls import path

from handoff.record import operating, views

urlpatterns = [
    path("accounts/new/", operating.new_record, {"kind": "account"}, name="new_account"),
    path("people/new/", operating.new_record, {"kind": "person"}, name="new_person"),
    path("records/<int:pk>/", views.overview, name="subject"),
    path("records/<int:pk>/people/", views.people, name="subject_people"),
    path("records/<int:pk>/fields/", operating.choose_field, name="choose_field"),
    path("records/<int:pk>/fields/<int:predicate_id>/", views.why, name="why"),
    path("records/<int:pk>/settle/", operating.operate_at_once, {"name": "settle"}, name="settle"),
    path("records/<int:pk>/confirm/", operating.operate_at_once, {"name": "confirm"}, name="still_true"),
    path("records/<int:pk>/do/<slug:name>/", operating.operate, name="operate"),
]
