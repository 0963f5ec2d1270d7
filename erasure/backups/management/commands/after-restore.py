from typing import Any

from django.core.management.base import BaseCommand

from erasure.backups.restoring import catch_up


class Command(BaseCommand):
    help = "After a restore with other tools: note it in the audit log, and erase again what was erased since."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(str(catch_up()))
