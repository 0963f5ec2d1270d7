"""Hands work to a worker once the transaction commits. A lost message costs only time: sweeps send it again."""

from django.db import transaction


def queue_task(name: str, *ids: int | str) -> None:
    transaction.on_commit(lambda: _send(name, list(ids)), robust=True)


def _send(name: str, ids: list[int | str]) -> None:
    from celery import current_app

    # A user must not wait for a broker that is down.
    with current_app.connection_for_write(transport_options={"max_retries": 0}) as connection:
        current_app.send_task(name, ids, connection=connection, retry=False, ignore_result=True)
