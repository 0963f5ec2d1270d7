from django.db import connection

from gate.personal_data import declared_tables


def tables_in_catalogue():
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT relname FROM pg_class WHERE relkind IN ('r', 'p', 'm') AND NOT relispartition
               AND relnamespace = 'public'::regnamespace"""
        )
        return {name for (name,) in cursor.fetchall()}


def test_every_table_says_how_it_is_purged_or_why_it_need_not_be(db):
    assert tables_in_catalogue() - declared_tables() == set(), "Declare these in their app's personal_data.py."


def test_no_declaration_outlives_its_table(db):
    assert declared_tables() - tables_in_catalogue() == set()
