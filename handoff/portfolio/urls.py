from django.urls import path

from claims.models import ACCOUNT, PERSON
from handoff.portfolio import views

urlpatterns = [
    path("accounts/", views.subjects, {"kind": ACCOUNT}, name="accounts"),
    path("accounts/totals/", views.totals, name="totals"),
    path("people/", views.subjects, {"kind": PERSON}, name="people"),
    path("search/", views.search_page, name="search"),
]
