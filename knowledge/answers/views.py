"""The Ask page, on its own and as a tab of an account or a person."""

import uuid
from urllib.parse import urlencode

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from access.policy import UserRequest, allow_signed_in
from claims.reading import NOW
from claims.subjects import find_subject, group_ids
from gate.errors import NotFound
from gate.screen import current_screen
from knowledge.answers.asking import MAX_QUESTION_LENGTH, ask
from knowledge.answers.conversations import (
    NO_SUCH_CONVERSATION,
    delete_conversation,
    find_conversation,
    recent_conversations,
    turns_of,
)
from knowledge.documents.reading import list_documents
from knowledge.forms import MomentForm
from knowledge.language_model import model_host
from knowledge.models import Conversation
from knowledge.switches import switches
from ui.forms import refusals_on

DOCUMENTS_BESIDE = 10


class QuestionForm(MomentForm):
    question = forms.CharField(max_length=MAX_QUESTION_LENGTH, widget=forms.TextInput({"autocomplete": "off"}))


class WhichConversation(forms.Form):
    conversation = forms.UUIDField(required=False)


@allow_signed_in
def ask_page(request: UserRequest, pk: int | None = None) -> HttpResponse:
    subject = find_subject(pk) if pk else None
    which = WhichConversation(request.GET)
    if not which.is_valid():
        raise NotFound(NO_SUCH_CONVERSATION)
    talk = Conversation(user=request.user, subject_id=subject.id if subject else None)
    if which.cleaned_data["conversation"]:
        talk = find_conversation(which.cleaned_data["conversation"], request.user)
        if talk.subject_id != pk:
            return redirect(_url_of(talk))
    dates = {name: request.GET.get(name, "")[:10] for name in MomentForm.base_fields}
    form = QuestionForm(request.POST if request.method == "POST" else None, initial=dates)
    if form.is_valid():
        with refusals_on(form):
            question = form.cleaned_data["question"]
            ask(question=question, subject=talk.subject_id, moment=form.moment(), conversation=talk, by=request.user)
            chosen = {name: form.data[name] for name in dates if form.data.get(name)}
            return redirect(f"{_url_of(talk, **chosen)}#latest")
    screen = current_screen()
    documents = list_documents(NOW, account_ids=group_ids(subject))[:DOCUMENTS_BESIDE] if subject else []
    context = {
        "subject": subject,
        "form": form,
        "conversation": talk,
        "turns": turns_of(talk, screen),
        "recent": recent_conversations(request.user, talk.subject_id),
        "switches": switches(),
        "model_host": model_host(),
        "documents": [(document, screen.redact(document.title)) for document in documents],
    }
    return render(request, "knowledge/subject_ask.html" if subject else "knowledge/ask.html", context)


@allow_signed_in
@require_POST
def delete(request: UserRequest, pk: uuid.UUID) -> HttpResponse:
    return redirect(_page_of(delete_conversation(conversation_id=pk, by=request.user)))


def _url_of(talk: Conversation, **dates: str) -> str:
    return f"{_page_of(talk)}?{urlencode({'conversation': talk.id, **dates})}"


def _page_of(talk: Conversation) -> str:
    return reverse("knowledge:subject_ask", args=[talk.subject_id]) if talk.subject_id else reverse("knowledge:ask")
