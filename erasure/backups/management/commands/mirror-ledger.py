from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from erasure.backups.mirror import update_mirror


class Command(BaseCommand):
    help = "Bring the ledger's mirror up to date now."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.LEDGER_MIRROR:
            raise CommandError("Set CLAIMBOOK_LEDGER_MIRROR to a folder, or to s3://bucket/folder.")
        self.stdout.write(f"{settings.LEDGER_MIRROR} is up to date. Events: {update_mirror():,}.")
