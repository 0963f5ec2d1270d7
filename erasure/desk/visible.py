"""What is in reach and may be shown. The places search beneath the gate, so what other requests block is taken out."""

from collections.abc import Iterator

from django.db.models import Q

from gate.personal_data import Item, Place, Target, places
from gate.screen import Screen, current_screen
from knowledge.models import Ending, Passage, Revision
from knowledge.sources import DOCUMENT, MESSAGE


def visible_items(target: Target) -> Iterator[tuple[Place, list[Item]]]:
    """Their texts may still name a blocked person: pass them through the screen."""
    screen = current_screen()
    blocked = Target(target.request, screen.subjects, claims=screen.claims, things=screen.things, facts=screen.facts)
    passages, texts = _blocked_writing(screen)

    def is_blocked(item: Item) -> bool:
        across_passages = isinstance(item.id, tuple) and not passages.isdisjoint(item.id)
        return item.subject_id in screen.subjects or item.text in texts or across_passages

    for place in places():
        hidden = set() if screen.is_clear else {item.id for item in place.find(blocked)}
        if items := [item for item in place.find(target) if item.id not in hidden and not is_blocked(item)]:
            yield place, items


def _blocked_writing(screen: Screen) -> tuple[set[int], set[str]]:
    """The passages and the texts of blocked documents and messages. A text's row does not say whose it is."""
    documents = screen.hidden(DOCUMENT)
    theirs = Q(revision__document__in=documents) | Q(message_id__in=screen.hidden(MESSAGE))
    passages = Passage.objects.filter(theirs | Q(author_id__in=screen.subjects))
    rows = [
        *passages.values_list("wording__context", "wording__text"),
        *Revision.objects.filter(document__in=documents).values_list("document__key", "title", "reason"),
        *Ending.objects.filter(document__in=documents).values_list("reason"),
    ]
    return set(passages.values_list("id", flat=True)), {text for row in rows for text in row if text}
