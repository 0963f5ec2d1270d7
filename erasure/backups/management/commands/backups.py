from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from erasure.backups.register import delete_expired, existing_backups, is_in_place, record_destroyed


class Command(BaseCommand):
    help = "List the backups that receipts name, after deleting the expired ones within reach."

    def add_arguments(self, parser: CommandParser) -> None:
        help = "record that you have destroyed these, and every copy of them"
        parser.add_argument("--destroyed", nargs="+", default=[], metavar="ID", help=help)

    def handle(self, *args: Any, destroyed: list[str], **options: Any) -> None:
        record_destroyed(ids=destroyed)
        for backup in delete_expired():
            self.stdout.write(f"Deleted the expired backup {backup.path}.")
        backups = existing_backups()
        for backup in backups:
            expiry = f"{'expired' if backup.is_expired else 'expires'} {backup.expires_on}"
            self.stdout.write(f"{backup.id}  {expiry}  {'at' if is_in_place(backup) else 'not found at'} {backup.path}")
        if not backups:
            self.stdout.write("There are no backups.")
