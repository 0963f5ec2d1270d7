"""The admin's page for answers and extraction."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from access.policy import UserRequest, allow
from access.roles import Role
from knowledge.embeddings import OFF
from knowledge.forms import SwitchesForm
from knowledge.language_model import model_host
from knowledge.models import Embedding, Wording
from knowledge.switches import change_switches, switches
from knowledge.vectors import has_vectors


@allow(Role.ADMIN)
def knowledge_settings(request: UserRequest) -> HttpResponse:
    form = SwitchesForm(request.POST if request.method == "POST" else None, instance=switches())
    if form.is_valid():
        change_switches(by=request.user, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("knowledge:settings")
    context = {
        "form": form,
        "model_host": model_host(),
        "model_name": settings.LANGUAGE_MODEL_NAME,
        "embeddings_off": settings.EMBEDDING_MODEL == OFF,
        "has_vectors": has_vectors(),
        "passages": Wording.objects.count(),
        "embedded": Embedding.objects.count(),
    }
    return render(request, "knowledge/settings.html", context)
