from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from erasure.backups.mirror import fetch_ledger
from gate.shelf import current_shelf


class Command(BaseCommand):
    help = "Copy the ledger and its keys from a mirror, to recover on a new machine."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("location", help="the absolute path of a folder, or s3://bucket/folder")

    def handle(self, *args: Any, location: str, **options: Any) -> None:
        self.stdout.write(f"The ledger is in {current_shelf().location}. Events: {fetch_ledger(location=location):,}.")
