"""What is in reach and may be shown. The places search beneath the gate, so what other requests block is taken out."""

from collections.abc import Iterator

from gate.personal_data import Item, Place, Target, places
from gate.screen import current_screen


def visible_items(target: Target) -> Iterator[tuple[Place, list[Item]]]:
    """Their texts may still name a blocked person: pass them through the screen."""
    screen = current_screen()
    blocked = Target(target.request, screen.subjects, claims=screen.claims, things=screen.things, facts=screen.facts)
    for place in places():
        hidden = set() if screen.is_clear else {item.id for item in place.find(blocked)}
        if items := [it for it in place.find(target) if it.id not in hidden and it.subject_id not in screen.subjects]:
            yield place, items
