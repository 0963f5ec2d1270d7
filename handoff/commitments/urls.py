from django.urls import path

from handoff.commitments import views

urlpatterns = [path("records/<int:pk>/commitments/<slug:name>/", views.commit, name="commit")]
