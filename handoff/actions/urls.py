from django.urls import path

from handoff.actions import views

urlpatterns = [
    path("actions/", views.actions, name="actions"),
    path("records/<int:pk>/actions/", views.mark, name="mark_action"),
]
