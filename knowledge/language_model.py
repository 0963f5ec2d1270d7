"""The one way to a language model, behind an OpenAI-compatible endpoint. None is set by default.

A request is admitted under the lock that an approval needs, and its record commits before a byte is sent. So an
erasure either stops the request, or finds its record and lists it on the receipt.
"""

import json
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from access.models import User
from gate.errors import Conflict, Unavailable
from gate.screen import Screen, admit_write, current_screen
from knowledge.models import Dispatch
from knowledge.sources import Sources, passes

Chat = list[dict[str, str]]  # each with a role and content

ANSWER, EXTRACTION = "answer", "extraction"
TIMEOUT = timedelta(seconds=60)
MAX_REPLY_BYTES = 200_000
MAX_REQUESTS_A_MINUTE = 30  # for each user
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class ModelUnavailable(Unavailable):
    """No usable reply came. Callers carry on without the model."""


class Overtaken(Conflict):
    """The gate changed after the context was read. Read it again."""

    def __init__(self) -> None:
        super().__init__("Something was removed while this was being prepared. Try again.")


def model_host() -> str:
    """Where context is sent. Empty where no model is set."""
    return urlsplit(settings.LANGUAGE_MODEL_URL).hostname or ""


def complete(*, purpose: str, chat: Chat, sources: Sources, screen: Screen, by: User | None) -> str:
    """The model's reply. `screen` is the one under which the chat's content was read. Call it outside a transaction.

    To store the reply, call `admit_unchanged(screen)` in the transaction that does.
    """
    dispatch = admit(purpose=purpose, sources=sources, screen=screen, by=by)
    outcome = Dispatch.Outcome.FAILED
    try:
        reply = send(chat)
        outcome = Dispatch.Outcome.ANSWERED
    finally:
        if current_screen().version != screen.version:
            outcome = Dispatch.Outcome.OVERTAKEN
        Dispatch.objects.filter(id=dispatch.id).update(outcome=outcome, finished_at=timezone.now())
    if outcome == Dispatch.Outcome.OVERTAKEN:
        raise Overtaken
    return reply


def admit_unchanged(screen: Screen) -> None:
    """Hold off approvals until commit, provided that none has come since this screen was read."""
    if admit_write().version != screen.version:
        raise Overtaken


def admit(*, purpose: str, sources: Sources, screen: Screen, by: User | None) -> Dispatch:
    recent = Dispatch.objects.filter(user=by, created_at__gt=timezone.now() - timedelta(minutes=1))
    if by and recent.count() >= MAX_REQUESTS_A_MINUTE:
        raise ModelUnavailable(f"The language model takes {MAX_REQUESTS_A_MINUTE} requests a minute from each user.")
    with transaction.atomic(durable=True):
        admit_unchanged(screen)
        # The texts were screened as they were read, each with the officer's decision on it.
        if not passes(screen, sources, ()):
            raise Overtaken
        return Dispatch.objects.create(purpose=purpose, host=model_host(), user=by, **sources.as_columns())


def send(chat: Chat) -> str:
    """Refusals never quote the endpoint's reply, which may echo the context."""
    import httpx

    key = settings.LANGUAGE_MODEL_KEY
    deadline, content = timezone.now() + TIMEOUT, b""
    try:
        with httpx.stream(
            "POST",
            f"{settings.LANGUAGE_MODEL_URL}/chat/completions",
            json={"model": settings.LANGUAGE_MODEL_NAME, "messages": chat},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(TIMEOUT.total_seconds(), connect=5),
            trust_env=model_host() not in _THIS_MACHINE,  # A proxy would take the context off the machine.
        ) as response:
            if response.status_code != httpx.codes.OK:
                raise ModelUnavailable(f"The language model answered with status {response.status_code}.")
            for piece in response.iter_bytes():
                content += piece
                if len(content) > MAX_REPLY_BYTES or timezone.now() > deadline:
                    raise ModelUnavailable("The language model's reply was too long.")
    except (httpx.HTTPError, httpx.InvalidURL):
        raise ModelUnavailable("The language model could not be reached in time.") from None
    return _text_in(content)


def _text_in(content: bytes) -> str:
    try:
        reply: Any = json.loads(content)["choices"][0]["message"]["content"]
        if text := reply.replace("\x00", "").encode(errors="replace").decode().strip():
            return text
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise ModelUnavailable("The language model's reply held no text.")
