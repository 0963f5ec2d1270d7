from django.urls import path

from handoff.timeline import views

urlpatterns = [
    path("records/<int:pk>/timeline/", views.timeline, name="timeline"),
    path("records/<int:pk>/compare/", views.compare, name="compare"),
    path("records/<int:pk>/cite/", views.cite, name="cite"),
    path("records/<int:pk>/export/", views.export, name="export_record"),
    path("records/<int:pk>/evidence/", views.evidence, name="evidence"),
]
