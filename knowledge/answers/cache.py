"""Cached replies of a language model.

Facts and passages are read afresh for every question, and a reply is used again only for the very same context. So
no write has to remember the cache: whatever should change an answer has changed its context.
"""

import json
from typing import NamedTuple

from django.conf import settings
from django.utils import timezone

from gate.keys import keyed_hash
from gate.screen import Screen
from knowledge.answers.answer import KeptAnswer
from knowledge.language_model import Chat
from knowledge.models import CachedAnswer
from knowledge.retention import kept_since
from knowledge.sources import Sources, passes
from ui.dates import day


class Keys(NamedTuple):
    question: str
    context: str


def keys_of(answer: KeptAnswer, chat: Chat) -> Keys:
    return Keys(
        keyed_hash("question", json.dumps([answer.question, answer.subject_ids, day(answer.at)])),
        keyed_hash("context", json.dumps([settings.LANGUAGE_MODEL_URL, settings.LANGUAGE_MODEL_NAME, chat])),
    )


def recall(keys: Keys, screen: Screen) -> str | None:
    cached = CachedAnswer.objects.filter(question_key=keys.question, created_at__gte=kept_since()).first()
    return cached.reply if cached and is_current(cached, keys, screen) else None


def is_current(cached: CachedAnswer, keys: Keys, screen: Screen) -> bool:
    """The guard of a warm cache."""
    return cached.context_key == keys.context and passes(screen, Sources.recorded_in(cached), [cached.reply])


def remember(keys: Keys, reply: str, sources: Sources) -> None:
    fresh = {"context_key": keys.context, "reply": reply, "created_at": timezone.now(), **sources.as_columns()}
    CachedAnswer.objects.update_or_create(question_key=keys.question, defaults=fresh)
