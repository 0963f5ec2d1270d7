"""Conversations. Each belongs to one user, and each turn passes the gate again whenever it is read."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from access.audit import audit
from access.models import User
from gate.errors import NotFound
from gate.mentions import strings_in
from gate.screen import Screen, current_screen
from knowledge.answers.answer import KeptAnswer
from knowledge.models import Conversation, Turn
from knowledge.retention import kept_since
from knowledge.sources import Sources, passes, withheld_among

MAX_TURNS = 50
LISTED = 15
NO_SUCH_CONVERSATION = "There is no such conversation. It may have expired."


@dataclass(frozen=True)
class ReadTurn:
    id: int
    asked_at: datetime
    answer: KeptAnswer | None  # None: it has given way to a notice
    sources: Sources


def find_conversation(conversation_id: uuid.UUID, user: User) -> Conversation:
    conversation = Conversation.objects.filter(id=conversation_id, user=user, last_at__gte=kept_since()).first()
    if conversation is None or conversation.subject_id in current_screen().subjects:
        raise NotFound(NO_SUCH_CONVERSATION)
    return conversation


def turns_of(conversation: Conversation, screen: Screen) -> list[ReadTurn]:
    return _through_gate(list(conversation.turns.filter(created_at__gte=kept_since()).order_by("id")), screen)


def recent_conversations(user: User, subject_id: int | None) -> list[tuple[Conversation, ReadTurn]]:
    """Each with its first turn."""
    firsts = Turn.objects.filter(conversation=OuterRef("id"), created_at__gte=kept_since()).order_by("id")
    own = Conversation.objects.filter(user=user, subject_id=subject_id, last_at__gte=kept_since())
    first_ids = own.annotate(first=Subquery(firsts.values("id")[:1])).order_by("-last_at").values("first")[:LISTED]
    turns = list(
        Turn.objects.filter(id__in=first_ids).select_related("conversation").order_by("-conversation__last_at")
    )
    return list(zip((turn.conversation for turn in turns), _through_gate(turns, current_screen()), strict=True))


def keep_turn(conversation: Conversation, answer: KeptAnswer, sources: Sources, screen: Screen) -> Turn:
    conversation.last_at = timezone.now()
    conversation.save()
    content = answer.model_dump(mode="json")
    # A namesake's own record may be read while a name is being erased, but no copy of it may be made.
    storable = not any(map(screen.mentions, strings_in(content)))
    return conversation.turns.create(answer=content if storable else None, **sources.as_columns())


@transaction.atomic
def delete_conversation(*, conversation_id: uuid.UUID, by: User) -> Conversation:
    conversation = find_conversation(conversation_id, by)
    Conversation.objects.filter(id=conversation.id).delete()
    audit("conversation.deleted", by=by, subject_id=conversation.subject_id, conversation=conversation.id)
    return conversation


def may_be_reopened(turn: Turn, screen: Screen, withheld: Sources) -> bool:
    """The guard of an old conversation."""
    return passes(screen, Sources.recorded_in(turn), strings_in(turn.answer), withheld)


def _through_gate(turns: Sequence[Turn], screen: Screen) -> list[ReadTurn]:
    withheld = withheld_among(screen, map(Sources.recorded_in, turns))
    return [
        ReadTurn(
            turn.id,
            turn.created_at,
            KeptAnswer(**turn.answer) if turn.answer and may_be_reopened(turn, screen, withheld) else None,
            Sources.recorded_in(turn),
        )
        for turn in turns
    ]
