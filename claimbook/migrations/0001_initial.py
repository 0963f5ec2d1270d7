from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="SharedSettings",
            fields=[
                ("id", models.BooleanField(default=True, primary_key=True, serialize=False)),
                ("secret_key", models.UUIDField()),
                ("ledger", models.UUIDField()),
                ("files", models.UUIDField()),
                ("broker", models.UUIDField()),
                ("cache", models.UUIDField()),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", True)), name="shared_settings_one_row")
                ],
            },
        ),
    ]
