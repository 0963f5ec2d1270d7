from django.urls import path

from handoff.duplicates import views

urlpatterns = [
    path("duplicates/", views.duplicates, name="duplicates"),
    path("records/<int:pk>/merge/", views.choose, name="merge"),
    path("records/<int:pk>/merge/<int:duplicate_pk>/", views.compare, name="merge_with"),
    path("records/<int:pk>/separate/", views.unmerge, name="unmerge"),
]
