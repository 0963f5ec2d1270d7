"""Conversations and cached answers are kept for as long as the admin has set, and no longer."""

from datetime import datetime, timedelta

from django.utils import timezone

from knowledge.models import CachedAnswer, Conversation, Turn
from knowledge.switches import switches


def kept_since() -> datetime:
    """Anything older is never shown or used, whether or not it has been deleted yet."""
    return timezone.now() - timedelta(days=switches().conversation_days)


def delete_expired() -> None:
    since = kept_since()
    Conversation.objects.filter(last_at__lt=since).delete()
    for model in (Turn, CachedAnswer):
        model.objects.filter(created_at__lt=since).delete()
