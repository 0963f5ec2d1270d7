from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from access.forms import UserForm
from access.models import User
from access.password_links import issue_link
from access.policy import UserRequest, allow
from access.roles import Role
from access.users import add_user, change_user, reset_sign_in, set_active
from ui.dates import local_date
from ui.forms import refusals_on
from ui.paging import paginate


@allow(Role.ADMIN)
def users(request: UserRequest) -> HttpResponse:
    text = request.GET.get("q", "").strip()
    found = _users().filter(Q(name__icontains=text) | Q(username__icontains=text) | Q(email__icontains=text))
    page = paginate(request, found.order_by("-is_active", Lower("name"), "username"))
    return render(request, "access/users.html", {"page": page, "text": text})


@allow(Role.ADMIN)
def invite(request: UserRequest) -> HttpResponse:
    form = UserForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return _pass_on_link(request, add_user(by=request.user, **form.cleaned_data))
    return render(request, "access/invite.html", {"form": form, "can_mail": settings.EMAIL_CONFIGURED})


@allow(Role.ADMIN)
def user(request: UserRequest, user_id: int) -> HttpResponse:
    member = get_object_or_404(_users(), pk=user_id)
    initial = vars(member) | {"expires_at": member.last_moment and local_date(member.last_moment)}
    form = UserForm(request.POST or None, initial=initial)
    if form.is_valid():
        with refusals_on(form):
            change_user(user_id=user_id, by=request.user, **form.cleaned_data)
            messages.success(request, "The changes are saved.")
            return redirect("access:user", user_id)
    return render(request, "access/user.html", {"member": member, "form": form})


@allow(Role.ADMIN)
@require_POST
def new_link(request: UserRequest, user_id: int) -> HttpResponse:
    return _pass_on_link(request, get_object_or_404(User, pk=user_id))


@allow(Role.ADMIN)
@require_POST
def reset(request: UserRequest, user_id: int) -> HttpResponse:
    reset_sign_in(user=get_object_or_404(User, pk=user_id), by=request.user)
    messages.success(request, "Two-factor and single sign-on are reset, and the user is signed out.")
    return redirect("access:user", user_id)


@allow(Role.ADMIN)
@require_POST
def activate(request: UserRequest, user_id: int) -> HttpResponse:
    member, active = get_object_or_404(User, pk=user_id), request.POST.get("active") == "yes"
    set_active(user_id=member.pk, active=active, by=request.user)
    messages.success(request, f"{member} is {'active again' if active else 'deactivated'}.")
    return redirect("access:user", user_id)


def _users() -> QuerySet[User]:
    return User.objects.annotate(
        has_two_factor=Exists(Authenticator.objects.filter(user=OuterRef("pk"), type=Authenticator.Type.TOTP)),
        has_single_sign_on=Exists(SocialAccount.objects.filter(user=OuterRef("pk"))),
    )


def _pass_on_link(request: UserRequest, member: User) -> HttpResponse:
    # Shown in this response alone, so that the link is never stored.
    if link := issue_link(user=member, by=request.user):
        return render(request, "access/link.html", {"member": member, "link": link})
    messages.success(request, f"A link is on its way to {member.email}.")
    return redirect("access:user", member.pk)
