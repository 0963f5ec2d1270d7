from django.urls import path

from erasure.stores import views
from erasure.stores.models import Kind

urlpatterns = [
    path("stores/", views.stores, name="stores"),
    *(path(f"stores/new/{kind}/", views.add, {"kind": kind}, name=f"add_{kind}_store") for kind in Kind.values),
    path("stores/<int:store_id>/", views.change, name="change_store"),
    path("stores/<int:store_id>/test/", views.try_connection, name="test_store"),
    path("stores/<int:store_id>/remove/", views.remove, name="remove_store"),
    path("erasures/<uuid:id>/stores/<int:store_id>/", views.statement, name="store_statement"),
]
