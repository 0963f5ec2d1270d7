"""The least Django that a peer needs, on the database that PEER_DATABASE names."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

import django
from django.conf import settings
from django.db import connection

from benchmarks.peers import facts_in

BATCH = 10_000


def set_up(*apps: str) -> None:
    database = {"ENGINE": "django.db.backends.postgresql", "USER": "claimbook", "PORT": 5432}
    settings.configure(
        DATABASES={"default": database | {"NAME": os.environ["PEER_DATABASE"], "HOST": os.environ["PEER_SOCKET"]}},
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "benchmarks.peers", *apps],
        PGTRIGGER_INSTALL_ON_MIGRATE=False,
        DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    )
    django.setup()


def create_tables(*models: Any) -> None:
    with connection.schema_editor() as editor:
        for model in models:
            editor.create_model(model)


def batches(path: str, model: Any) -> Iterator[list[Any]]:
    facts = facts_in(path)
    while batch := [model(subject=s, predicate=p, value=v) for s, p, v in islice(facts, BATCH)]:
        yield batch


def changed_facts(path: str, model: Any) -> list[Any]:
    """Compare in Python, which is several times quicker than an upsert of every row."""
    stored = {(s, p): (id, v) for id, s, p, v in model.objects.values_list("id", "subject", "predicate", "value")}
    return [model(stored[s, p][0], s, p, v) for s, p, v in facts_in(path) if stored[s, p][1] != v]
