import requests
from allauth.core import ratelimit
from allauth.socialaccount.providers.openid_connect import views as openid
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.http import urlencode

from access.password_links import ask_for_reset, choose_password, owner_of_link
from access.policy import UserRequest, allow_signed_in, public
from access.signin.forms import ForgottenPasswordForm, NewPasswordForm
from gate.errors import Conflict, Unavailable
from ui.forms import refusals_on


@public
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = ForgottenPasswordForm(request.POST or None)
    if settings.EMAIL_CONFIGURED and form.is_valid():
        email = form.cleaned_data["email"].lower()
        if too_many := ratelimit.consume_or_429(request, action="reset_password", key=email):
            return too_many
        ask_for_reset(email=email)
        messages.info(request, "If a user has that address, a link is on its way to it.")
        return redirect("account_login")
    return render(request, "access/forgotten_password.html", {"form": form, "can_mail": settings.EMAIL_CONFIGURED})


@public
def new_password(request: HttpRequest, user_id: int, key: str) -> HttpResponse:
    owner = owner_of_link(user_id=user_id, key=key)
    form = NewPasswordForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            choose_password(user_id=user_id, key=key, password=form.cleaned_data["password"])
            messages.success(request, f"Your password is set. Sign in as {owner.username}.")
            return redirect("account_login")
    return render(request, "access/new_password.html", {"form": form, "owner": owner})


@allow_signed_in
def no_password(request: UserRequest) -> HttpResponse:
    """A password of their own would let someone in after the identity provider has shut them out."""
    raise Conflict("You sign in through your identity provider, so you have no password here.")


@public
def single_sign_on(request: HttpRequest, provider_id: str) -> HttpResponse:
    # Any site can link here, and allauth would pass the link's other parameters on to the provider.
    request.GET = QueryDict(urlencode({"next": request.GET.get("next", "")}))
    try:
        return openid.login(request, provider_id)
    except requests.RequestException:
        raise Unavailable("The identity provider cannot be reached. Try again in a moment.") from None
