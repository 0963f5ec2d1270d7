from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from claimbook.stack.programs import database_client
from erasure.backups.making import make_backup
from erasure.backups.mirror import update_mirror
from gate.errors import Refused
from gate.shelf import current_shelf


class Command(BaseCommand):
    help = "Write the database and the stored files to one file, without the ledger and its keys."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        backup = make_backup(path=file, pg_dump=database_client("pg_dump"))
        self.stdout.write(f"Wrote the backup {backup.id} to {backup.path}.")
        self.stdout.write(f"It expires on {backup.expires_on}. After that day Claimbook deletes it.")
        self.stdout.write(f"Restoring it needs the ledger in {current_shelf().location}, which is not in the file.")
        try:
            update_mirror()
        except Refused as error:
            raise Refused(f"The backup is written, but the ledger's mirror is behind it. {error}") from error
