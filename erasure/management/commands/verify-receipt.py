from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from gate.signing import check_document


class Command(BaseCommand):
    help = "Check the signature of a receipt or an evidence pack. It needs no database and no network."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--key", type=Path, help="the public key in PEM form (default: this installation's)")

    def handle(self, *args: Any, file: Path, key: Path | None, **options: Any) -> None:
        content = check_document(file.read_bytes(), key_pem=key.read_bytes() if key else None)
        self.stdout.write(f"Valid: {content['type']} {content.get('reference', '')}".strip())
