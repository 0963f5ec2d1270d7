"""Keeping the demo out of real data."""

from django.db import connection

from access.models import AuditEntry, User
from gate.errors import Conflict

# Kept in the database rather than the home, since DATABASE_URL can point one home at any database.
DEMO_MARK = "Claimbook demo"


def claim_for_demo() -> None:
    """Mark an unused database as the demo's, and refuse any other."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT obj_description('django_migrations'::regclass)")
        if cursor.fetchone() == (DEMO_MARK,):
            return
        if User.objects.exists() or AuditEntry.objects.exists():
            raise Conflict(
                "This installation holds real data, so the demo was not loaded. "
                "Unset CLAIMBOOK_HOME and DATABASE_URL, and the demo gets a home of its own."
            )
        cursor.execute("COMMENT ON TABLE django_migrations IS %s", [DEMO_MARK])


def open_demo() -> list[tuple[str, str, str]]:
    """Load what the demo lacks, and return a role, username and password for each of its users."""
    claim_for_demo()
    from claimbook.demo import load_demo

    return load_demo()
