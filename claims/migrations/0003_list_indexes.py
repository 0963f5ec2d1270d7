"""Indexes for reads that span subjects. Each is partial, so that a load pays only for the facts that lists use.

They end in the four times, so a list of any date passes over history without fetching it. The numbers are those of
claims/built_in.py and of Standing; handoff/portfolio/criteria.py repeats the expressions.
"""

from django.db import migrations

TIMES = "known_to, valid_to, known_from, valid_from"


class Migration(migrations.Migration):
    dependencies = [("claims", "0002_partitions_and_guards")]

    operations = [
        migrations.RunSQL(
            f"""
            CREATE INDEX belief_listed ON claims_belief
                (predicate_id, (left(fact, 100) COLLATE "C"), subject_id, {TIMES})
                WHERE predicate_id IN (1, 2, 5, 6, 7) AND standing <= 2;
            CREATE INDEX belief_arr ON claims_belief ((split_part(fact, ' ', 2)::numeric), subject_id, {TIMES})
                WHERE predicate_id = 3 AND standing <= 2;
            CREATE INDEX belief_contested ON claims_belief ({TIMES}) WHERE standing = 2;
            CREATE INDEX subject_stamped ON claims_subject (stamped_at, id);
            """
        )
    ]
