from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from access.tokens import create_token
from access.users import user_named


class Command(BaseCommand):
    help = "Print a new API token with a user's roles."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="NAME")
        parser.add_argument("--source", metavar="NAME", help="let the token write this source's claims, and no more")

    def handle(self, *args: Any, **options: Any) -> None:
        user = user_named(options["username"])
        self.stdout.write(create_token(user=user, by=None, label="Command line", source=options["source"]))
