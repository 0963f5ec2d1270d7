"""Keeping the database's tables up to date."""

import pkgutil

from django.apps import apps
from django.core.management import call_command
from django.db import ProgrammingError, connection

from gate.locks import Lock, held


def is_migrated() -> bool:
    """Compares file names only: Django's own check imports every migration, which each command would wait for."""
    on_disk = {
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([f"{app.path}/migrations"])
        if module.name[0].isdigit()
    }
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT app, name FROM django_migrations")
            return on_disk <= set(cursor.fetchall())
    except ProgrammingError:
        return False


def join_database() -> None:
    """What `up` and commands do first: migrate, and refuse a host whose settings are not the other hosts'."""
    from claimbook.operations.hosts import require_shared_settings  # needs Django's apps

    migrate()
    require_shared_settings()


def migrate() -> None:
    """Apply what is missing. Processes and hosts that start together take turns."""
    if is_migrated():
        return
    with held(Lock.MIGRATIONS):
        call_command("migrate", verbosity=0, interactive=False)
