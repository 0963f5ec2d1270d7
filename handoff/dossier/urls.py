from django.urls import path

from handoff.dossier import views

urlpatterns = [
    path("records/<int:pk>/dossier/", views.page, name="dossier"),
    path("records/<int:pk>/dossier.md", views.markdown, name="dossier_markdown"),
]
