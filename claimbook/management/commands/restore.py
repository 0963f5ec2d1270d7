from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from claimbook import schema
from claimbook.operations.hosts import adopt_settings
from claimbook.stack.programs import database_client
from erasure.backups.restoring import restore_backup


class Command(BaseCommand):
    help = "Replace all data with a backup's, and erase again what was erased since. Stop `up` first."
    needs_tables = False
    needs_up_stopped = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--even-expired", action="store_true", help="restore a backup that is past its expiry")

    def handle(self, *args: Any, file: Path, even_expired: bool, **options: Any) -> None:
        psql = database_client("psql")
        caught_up = restore_backup(path=file, psql=psql, migrate=schema.migrate, even_expired=even_expired)
        adopt_settings()  # the backup may be another machine's, and its files are now where this host keeps them
        self.stdout.write(f"Restored {file}. {caught_up}")
