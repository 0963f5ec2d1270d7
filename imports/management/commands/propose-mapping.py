from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from imports.mapping import propose_mapping, write_mapping
from imports.saved import field_types
from imports.tables import open_table


class Command(BaseCommand):
    help = "Print a mapping for a file as TOML, to check and then pass to `import --mapping`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        proposal = propose_mapping(open_table(options["file"]), field_types())
        comments = "".join(f"# {' '.join(line.split())}\n" for line in (proposal.preset, *proposal.notes))
        self.stdout.write(comments + write_mapping(proposal.mapping), ending="")
