from datetime import datetime

from celery import shared_task

from access.models import User
from handoff.contests.settling import settle_the_rest
from handoff.contests.stakes import Selection
from handoff.portfolio.search_index import catch_up


@shared_task
def index_for_search() -> None:
    catch_up()


@shared_task
def settle_in_background(seen_at: str, user_id: int, mine: int, predicate_id: int, source_id: int, *shown: int) -> None:
    """`shown` is the head and the predicate, in turn, of each contest that the person has decided on already."""
    user = User.objects.get(id=user_id)
    selection = Selection(user if mine else None, predicate_id or None, source_id)
    besides = set(zip(shown[::2], shown[1::2], strict=True))
    settle_the_rest(selection=selection, besides=besides, seen_at=datetime.fromisoformat(seen_at), by=user)
