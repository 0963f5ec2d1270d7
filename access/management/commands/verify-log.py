from typing import Any

from django.core.management.base import BaseCommand, CommandError

from access.chain import verify_chain


class Command(BaseCommand):
    help = "Check that no entry of the audit log was changed, removed or cut off."

    def handle(self, *args: Any, **options: Any) -> None:
        state = verify_chain()
        if state.broken_at:
            raise CommandError(f"The audit log is broken: entry {state.broken_at} was changed or removed.")
        self.stdout.write(f"The audit log is intact: {state.intact_through:,} entries, head {state.digest.hex()}.")
