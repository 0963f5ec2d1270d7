"""Partitions claims and beliefs by subject, and makes history append-only.

A scrub rewrites tables under an exclusive lock. Sixteen partitions keep each lock near two seconds at ten million
claims, without making queries that span subjects probe too many indexes.
"""

from django.db import migrations

PARTITIONS = 16
FOREVER = "'9999-01-01Z'"
NOT_ERASING = "current_setting('claimbook.erasing', true) IS DISTINCT FROM 'on'"
BELIEF_PLACE = ("id", "subject_id", "predicate_id", "valid_from", "valid_to", "known_from")
BELIEF_CONTENT = ("standing", "ending", "dated", "value", "fact", "claims")


def partitioned(table: str) -> str:
    return f"""
        ALTER TABLE {table} RENAME TO unpartitioned;
        CREATE TABLE {table} (LIKE unpartitioned) PARTITION BY HASH (subject_id);
        DROP TABLE unpartitioned;
    """ + "".join(
        f"CREATE TABLE {table}_{n} PARTITION OF {table} FOR VALUES WITH (MODULUS {PARTITIONS}, REMAINDER {n});"
        + no_truncate(f"{table}_{n}")
        for n in range(PARTITIONS)
    )


def unsampled(table: str, *columns: str) -> str:
    """No plan depends on these, and gathering their statistics would compete with a load."""
    return f"ALTER TABLE {table} " + ", ".join(f"ALTER {column} SET STATISTICS 0" for column in columns)


def no_truncate(table: str) -> str:
    return f"""
        CREATE TRIGGER no_truncate BEFORE TRUNCATE ON {table}
        FOR EACH STATEMENT WHEN ({NOT_ERASING}) EXECUTE FUNCTION claims_refuse();
    """


def guarded(table: str, forbidden_update: str = "true") -> str:
    return f"""
        CREATE TRIGGER no_delete BEFORE DELETE ON {table}
        FOR EACH ROW WHEN ({NOT_ERASING}) EXECUTE FUNCTION claims_refuse();
        CREATE TRIGGER no_edit BEFORE UPDATE ON {table}
        FOR EACH ROW WHEN (({forbidden_update}) AND {NOT_ERASING}) EXECUTE FUNCTION claims_refuse();
        {no_truncate(table)}
    """


def more_than_closing(*columns: str) -> str:
    old, new = (", ".join(f"{row}.{column}" for column in columns) for row in ("OLD", "NEW"))
    return f"OLD.known_to <> {FOREVER} OR ({old}) IS DISTINCT FROM ({new})"


class Migration(migrations.Migration):
    dependencies = [("claims", "0001_initial")]

    operations = [
        migrations.RunSQL(
            [
                """
                CREATE FUNCTION claims_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
                BEGIN
                    RAISE integrity_constraint_violation
                    USING MESSAGE = TG_OP || ' on ' || TG_TABLE_NAME || ': only an erasure may change history';
                END $$;
                CREATE SEQUENCE claims_id_block INCREMENT 16777216 START 16777216;
                ALTER TABLE claims_predicate ALTER id SET START 100 RESTART;
                """,
                partitioned("claims_claim"),
                partitioned("claims_belief"),
                # Ids rise with time, so a range index finds one at almost no cost to a load.
                """
                CREATE INDEX claim_slot ON claims_claim (subject_id, predicate_id);
                CREATE INDEX claim_id ON claims_claim USING brin (id) WITH (pages_per_range = 16, autosummarize = on);
                CREATE INDEX belief_slot ON claims_belief (subject_id, predicate_id, known_to, valid_to);
                CREATE INDEX belief_reference ON claims_belief (fact) WHERE starts_with(fact, 'REF:');
                """,
                unsampled("claims_claim", "value", "record", "reason", "valid_from", "valid_to", "repeats"),
                unsampled("claims_belief", "id", "value", "claims", "dated", "ending"),
                guarded("claims_claim"),
                guarded("claims_decision"),
                guarded("claims_belief", more_than_closing(*BELIEF_PLACE, *BELIEF_CONTENT)),
                guarded("claims_membership", more_than_closing("member_id", "head_id", "known_from")),
                guarded("claims_subject", "OLD.key <> NEW.key"),
            ]
        )
    ]
