from django.urls import path

from handoff.contests import views

urlpatterns = [
    path("contests/", views.inbox, name="contests"),
    path("contests/settle/", views.settle, name="settle_contest"),
    path("contests/undo/", views.undo, name="reopen_contest"),
    path("contests/bulk/", views.bulk, name="bulk_settling"),
    path("contests/bulk/settle/", views.settle_in_bulk, name="settle_in_bulk"),
]
