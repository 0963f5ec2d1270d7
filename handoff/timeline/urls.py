from django.urls import path

from handoff.record import views

urlpatterns = [
    path("records/<int:pk>/timeline/", views.overview, name="timeline"),
]
