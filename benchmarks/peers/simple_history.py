"""django-simple-history, through its bulk functions."""

from django.db import models, transaction
from django.utils import timezone

from benchmarks.peers import postgres_app, print_read_time, run_step

postgres_app.set_up("simple_history")

from simple_history.models import HistoricalRecords  # noqa: E402
from simple_history.utils import bulk_create_with_history, bulk_update_with_history  # noqa: E402


class Fact(models.Model):
    subject = models.CharField(max_length=40)
    predicate = models.CharField(max_length=40)
    value = models.TextField()
    history = HistoricalRecords(history_user_id_field=models.IntegerField(null=True))

    class Meta:
        app_label = "peers"
        indexes = [models.Index(fields=["subject"], name="fact_subject")]


def create() -> None:
    Fact.history.model._meta.indexes.append(models.Index(fields=["subject"], name="history_subject"))
    postgres_app.create_tables(Fact, Fact.history.model)


@transaction.atomic
def load(path: str) -> None:
    for batch in postgres_app.batches(path, Fact):
        bulk_create_with_history(batch, Fact)


@transaction.atomic
def sync(path: str) -> None:
    bulk_update_with_history(postgres_app.changed_facts(path, Fact), Fact, ["value"], batch_size=500)


def read(path: str) -> None:
    now = timezone.now()
    history = Fact.history.filter(history_date__lte=now).order_by("id", "-history_date").distinct("id")
    print_read_time(path, lambda subject: list(history.filter(subject=subject).values_list("predicate", "value")))


run_step(globals())
