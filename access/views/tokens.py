from django.conf import settings
from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from access.forms import TokenForm
from access.models import Token
from access.policy import UserRequest, allow_signed_in
from access.roles import Role
from access.tokens import create_token, revoke_token
from ui.forms import refusals_on
from ui.paging import paginate


@allow_signed_in
def tokens(request: UserRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None, user=request.user), None
    if form.is_valid():
        with refusals_on(form):
            secret = create_token(user=request.user, by=request.user, **form.cleaned_data)
            form = TokenForm(user=request.user)
    everyones = request.user.has_role(Role.ADMIN)
    listed = Token.objects.all() if everyones else request.user.tokens.all()
    page = paginate(request, listed.select_related("user").order_by(F("revoked_at").desc(nulls_first=True), "-pk"))
    context = {"form": form, "secret": secret, "page": page, "everyones": everyones, "base_url": settings.BASE_URL}
    return render(request, "access/tokens.html", context)


@allow_signed_in
@require_POST
def revoke(request: UserRequest, token_id: int) -> HttpResponse:
    revoke_token(token_id=token_id, by=request.user)
    messages.success(request, "The token is revoked.")
    return redirect("access:tokens")
