from django.conf import settings
from django.contrib.auth import login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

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
            login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])
            return redirect("/")
    return render(request, "access/first_admin.html", {"form": form})
