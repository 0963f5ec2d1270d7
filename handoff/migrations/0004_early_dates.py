"""Lets a list of an early date pass over what began later.

The condition, always true, keeps other queries off this index.
"""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("handoff", "0003_promises_and_bulk_settling")]

    operations = [
        migrations.RunSQL(
            """CREATE INDEX belief_begun ON claims_belief USING brin (valid_from)
               WITH (pages_per_range = 16, autosummarize = on) WHERE id > 0""",
            "DROP INDEX belief_begun",
        )
    ]
