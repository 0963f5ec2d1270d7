from allauth.account.utils import perform_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from access.first_admin import check_link, create_first_admin
from access.forms import FirstAdminForm
from access.policy import public
from ui.forms import refusals_on


@public
def first_admin(request: HttpRequest, key: str) -> HttpResponse:
    check_link(key)
    form = FirstAdminForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            user = create_first_admin(key=key, **form.cleaned_data)
            return perform_login(request, user)
    return render(request, "access/first_admin.html", {"form": form})
