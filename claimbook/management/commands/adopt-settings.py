from typing import Any

from django.core.management.base import BaseCommand

from claimbook import schema
from claimbook.operations.hosts import adopt_settings


class Command(BaseCommand):
    help = "Make this host's secret key, ledger, files and broker those that every host needs. Stop all hosts first."
    needs_tables = False
    needs_up_stopped = True

    def handle(self, *args: Any, **options: Any) -> None:
        schema.migrate()
        adopt_settings()
        self.stdout.write("Every host now needs this one's settings. No file was moved.")
