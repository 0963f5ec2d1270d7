from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from erasure.receipts import check_receipt


class Command(BaseCommand):
    help = "Check a receipt's signature. It needs no database and no network."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--key", type=Path, help="the public key in PEM form (default: this installation's)")

    def handle(self, *args: Any, file: Path, key: Path | None, **options: Any) -> None:
        receipt = check_receipt(file.read_bytes(), key_pem=key.read_bytes() if key else None)
        self.stdout.write(f"The receipt {receipt['reference']} is valid: verified {receipt['dates']['verified_at']}.")
