from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from access.password_links import issue_link
from access.users import reset_sign_in, user_named


class Command(BaseCommand):
    help = "Print a one-time link at which a user chooses a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="NAME")
        parser.add_argument("--reset-two-factor", action="store_true", help="also drop their second factor")

    def handle(self, *args: Any, **options: Any) -> None:
        user = user_named(options["username"])
        link = issue_link(user=user, by=None)
        if options["reset_two_factor"]:
            reset_sign_in(user=user, by=None)
        self.stdout.write(str(link))
