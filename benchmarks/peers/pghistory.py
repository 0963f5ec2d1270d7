"""django-pghistory with statement-level triggers, which its docs advise for bulk work.

The variant "rows" has its default row-level triggers instead, and "copy" leaves the ORM and loads by COPY.
"""

import os

from django.core.management import call_command
from django.db import connection, models, transaction
from django.utils import timezone

from benchmarks.peers import facts_in, postgres_app, print_read_time, run_step

postgres_app.set_up("pghistory", "pgtrigger")

import pghistory  # noqa: E402
import pgtrigger  # noqa: E402


@pghistory.track(
    level=pghistory.Row if os.environ.get("PEER_VARIANT") == "rows" else pghistory.Statement,
    context_field=None,
    obj_field=pghistory.ObjForeignKey(db_index=False),
    meta={"indexes": [models.Index(fields=["subject"], name="event_subject")]},
)
class Fact(models.Model):
    subject = models.CharField(max_length=40)
    predicate = models.CharField(max_length=40)
    value = models.TextField()

    class Meta:
        app_label = "peers"
        indexes = [models.Index(fields=["subject"], name="fact_subject")]


def create() -> None:
    call_command("migrate", "pghistory", verbosity=0)
    postgres_app.create_tables(Fact, Fact.pgh_event_model)
    pgtrigger.install()


@transaction.atomic
def load(path: str) -> None:
    if os.environ.get("PEER_VARIANT") == "copy":
        _copy(path)
        return
    for batch in postgres_app.batches(path, Fact):
        Fact.objects.bulk_create(batch)


def _copy(path: str) -> None:
    with connection.cursor() as cursor, cursor.copy("COPY peers_fact (subject, predicate, value) FROM STDIN") as rows:
        for fact in facts_in(path):
            rows.write_row(fact)


@transaction.atomic
def sync(path: str) -> None:
    changed = postgres_app.changed_facts(path, Fact)
    Fact.objects.bulk_create(
        changed, postgres_app.BATCH, update_conflicts=True, update_fields=["value"], unique_fields=["id"]
    )


def read(path: str) -> None:
    events = Fact.pgh_event_model.objects.filter(pgh_created_at__lte=timezone.now())
    latest = events.order_by("id", "-pgh_id").distinct("id")
    print_read_time(path, lambda subject: list(latest.filter(subject=subject).values_list("predicate", "value")))


run_step(globals())
