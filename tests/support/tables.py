"""A search of the whole database that uses none of the product's own code."""

from psycopg import sql

_TABLES = """
    SELECT relname FROM pg_class
    WHERE relkind IN ('r', 'p', 'm') AND NOT relispartition AND relnamespace = 'public'::regnamespace
"""
_SEARCH = sql.SQL("SELECT hit[1], {} FROM {} r, regexp_matches(lower(r::text), {}, 'g') hit")


def matches_in_tables(connection, pattern):
    """Each match of a lower-case regular expression in any whole row, with its table."""
    parts = [_SEARCH.format(name, sql.Identifier(name), pattern) for (name,) in connection.execute(_TABLES)]
    return set(connection.execute(sql.SQL(" UNION ").join(parts)))
