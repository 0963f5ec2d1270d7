import psycopg
import pytest
from django.core.cache import cache
from django.core.management import call_command
from django.db import connection

from claimbook import schema
from claimbook.postgresql.base import DatabaseWrapper

pytestmark = pytest.mark.django_db


def one(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()


def test_models_and_migrations_agree():
    call_command("makemigrations", check=True, dry_run=True)


def test_a_missing_migration_is_noticed():
    assert schema.is_migrated()
    one("DELETE FROM django_migrations WHERE app = 'sessions' RETURNING id")
    assert not schema.is_migrated()


def test_letter_case_folds_beyond_ascii():
    assert one("SELECT 'ŻÓŁĆ' ILIKE 'żółć', lower('ΩÉ'), 'Иван' ~* '\\mиван\\M'") == (True, "ωé", True)


def test_extensions_can_be_created():
    connection.cursor().execute("CREATE EXTENSION IF NOT EXISTS pg_trgm; CREATE EXTENSION IF NOT EXISTS vector")
    assert one("SELECT similarity('ИВАН', 'иван'), '[0,3]'::vector <-> '[4,0]'") == (1, 5)


def test_a_plain_cursor_can_prepare():
    connection.ensure_connection()
    psycopg.Cursor(connection.connection).execute("SELECT 41 + %s", [1], prepare=True)
    assert one("SELECT count(*) FROM pg_prepared_statements WHERE statement = 'SELECT 41 + $1'") == (1,)


def test_the_database_listens_on_no_port():
    assert one("SHOW listen_addresses") == ("",)


def test_the_cache_is_served():
    cache.set("tries", 1)
    assert cache.incr("tries") == 2


def test_a_pool_full_of_dead_connections_recovers_without_timing_out():
    pool = {"min_size": 8, "max_size": 8, "timeout": 10}
    options = {"pool": pool, "application_name": "pooled"}
    pooled = DatabaseWrapper(connection.settings_dict | {"OPTIONS": options}, alias=connection.alias)
    try:
        pooled.pool.open(wait=True)
        ended = one(
            "SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity WHERE application_name = 'pooled'"
        )
        assert ended == (8,)
        assert pooled.cursor().execute("SELECT 1").fetchone() == (1,)
    finally:
        pooled.close()
        pooled.close_pool()
