import django.contrib.postgres.fields
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("claims", "0003_list_indexes"),
        ("handoff", "0002_handoffs_and_actions"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        # The promises that are open, on any account. 17 is BuiltIn.PROMISE.
        migrations.RunSQL(
            "CREATE INDEX belief_promised ON claims_belief (known_to, valid_to) WHERE predicate_id = 17",
            "DROP INDEX belief_promised",
        ),
        migrations.CreateModel(
            name="WaitingSettlement",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("only_mine", models.BooleanField()),
                ("predicate_id", models.SmallIntegerField(null=True)),
                ("source_id", models.IntegerField()),
                ("besides", models.JSONField()),
                ("seen_at", models.DateTimeField()),
                ("queued_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
    ]
