from celery import shared_task

from handoff.contests.background import queue_overdue, settle_waiting
from handoff.portfolio.search_index import catch_up
from handoff.portfolio.totals import add_up_ahead


@shared_task
def index_for_search() -> None:
    catch_up()


@shared_task
def refresh_totals() -> None:
    add_up_ahead()


@shared_task
def settle_in_background(waiting_id: int) -> None:
    settle_waiting(waiting_id)


@shared_task
def sweep_settlements() -> None:
    queue_overdue()
