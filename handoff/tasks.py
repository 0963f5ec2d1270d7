from celery import shared_task

from handoff.portfolio.search_index import catch_up


@shared_task
def index_for_search() -> None:
    catch_up()
