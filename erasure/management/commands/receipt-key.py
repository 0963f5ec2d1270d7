from typing import Any

from django.core.management.base import BaseCommand

from gate.signing import public_key_pem


class Command(BaseCommand):
    help = "Print the public key that checks this installation's receipts."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(public_key_pem())
