import datetime

import django.contrib.postgres.indexes
import django.contrib.postgres.search
from django.contrib.postgres.operations import TrigramExtension
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        TrigramExtension(),
        migrations.CreateModel(
            name="SearchProgress",
            fields=[
                ("id", models.BooleanField(default=True, primary_key=True, serialize=False)),
                ("stamped_at", models.DateTimeField(default=datetime.datetime(2, 1, 1, 0, 0, tzinfo=datetime.UTC))),
                ("last_id", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                ("subject_id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("kind", models.TextField()),
                ("words", django.contrib.postgres.search.SearchVectorField()),
            ],
            options={
                "indexes": [
                    django.contrib.postgres.indexes.GinIndex(
                        condition=models.Q(("kind", "account")),
                        fields=["words"],
                        gin_pending_list_limit=256,
                        name="search_account",
                    ),
                    django.contrib.postgres.indexes.GinIndex(
                        condition=models.Q(("kind", "person")),
                        fields=["words"],
                        gin_pending_list_limit=256,
                        name="search_person",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SearchWord",
            fields=[
                ("word", models.TextField(db_collation="C", primary_key=True, serialize=False)),
            ],
            options={
                "indexes": [
                    django.contrib.postgres.indexes.GinIndex(
                        fields=["word"], gin_pending_list_limit=256, name="search_word", opclasses=["gin_trgm_ops"]
                    )
                ],
            },
        ),
    ]
