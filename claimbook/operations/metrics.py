"""Prometheus metrics. Each is read from the database or the broker, so every web host gives the same answer."""

from collections.abc import Iterator
from contextlib import suppress

from celery import current_app
from django.db.models import Count, Max
from django.http import HttpResponse
from django.utils import timezone
from kombu.exceptions import OperationalError
from ninja import Router
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from redis import RedisError

from access.policy import ApiRequest, bearer
from access.roles import Role
from claimbook.operations.workers import is_alive
from erasure.models import OPEN, PERSON, Request, State
from gate.errors import Unavailable
from gate.screen import current_screen
from imports.models import Import

router = Router(tags=["Operations"])


class Metrics(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield GaugeMetricFamily("claimbook_worker_alive", "Whether any worker is running.", is_alive("worker"))
        yield GaugeMetricFamily("claimbook_beat_alive", "Whether any host runs beat.", is_alive("beat"))
        with suppress(OperationalError, RedisError):  # absent while the broker is away
            yield GaugeMetricFamily("claimbook_queue_depth", "Tasks that wait for a worker.", _queue_depth())
        overdue = Request.objects.filter(kind=PERSON, state__in=OPEN, due_on__lt=timezone.localdate()).count()
        yield GaugeMetricFamily("claimbook_erasures_overdue", "Open erasures past their due date.", overdue)
        for name, model, states in (("erasures", Request, State.values), ("imports", Import, Import.State.values)):
            counts = dict(model.objects.values_list("state").annotate(Count("id")))
            yield _by("state", f"claimbook_{name}", f"The {name} in each state.", dict.fromkeys(states, 0) | counts)
        latest = Import.objects.filter(state=Import.State.DONE).values_list("source__name").annotate(Max("observed_at"))
        with suppress(Unavailable):  # a source's name can name a blocked person
            screen = current_screen()
            ages = {screen.redact(source): (timezone.now() - at).total_seconds() for source, at in latest}
            yield _by("source", "claimbook_source_staleness_seconds", "The age of each source's newest import.", ages)


@router.get("/metrics", auth=bearer(Role.ADMIN, Role.AUDITOR))
def metrics(request: ApiRequest) -> HttpResponse:
    """Queue depth, overdue erasures and source staleness, in Prometheus's text format."""
    return HttpResponse(generate_latest(Metrics()), content_type=CONTENT_TYPE_LATEST)


def _queue_depth() -> int:
    with current_app.connection_for_read(transport_options={"max_retries": 0}) as connection:
        return connection.default_channel.queue_declare(current_app.conf.task_default_queue).message_count


def _by(label: str, name: str, meaning: str, values: dict[str, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
