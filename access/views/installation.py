from django.conf import settings as environment
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from access.forms import InstallationForm
from access.installation import change_installation, installation
from access.policy import UserRequest, allow
from access.roles import Role


@allow(Role.ADMIN)
def settings(request: UserRequest) -> HttpResponse:
    form = InstallationForm(request.POST or None, initial=vars(installation()))
    if form.is_valid():
        if changes := {name: form.cleaned_data[name] for name in form.changed_data}:
            change_installation(by=request.user, **changes)
        messages.success(request, "The settings are saved.")
        return redirect("access:installation")
    context = {
        "form": form,
        "started_at": installation().started_at,
        "base_url": environment.BASE_URL,
        "can_mail": environment.EMAIL_CONFIGURED,
        "issuer": environment.OIDC_ISSUER,
    }
    return render(request, "access/installation.html", context)
