import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from access.password_links import password_link
from access.roles import Role
from access.users import add_user


class Command(BaseCommand):
    help = "Add a user.\nWithout --password-stdin, print a one-time link at which they choose a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", metavar="NAME")
        parser.add_argument("--role", action="append", required=True, choices=Role.values, help="may be repeated")
        parser.add_argument("--password-stdin", action="store_true", help="read the password from standard input")
        parser.add_argument("--email", default="")
        parser.add_argument("--full-name", default="")

    def handle(self, *args: Any, **options: Any) -> None:
        password = sys.stdin.readline().rstrip("\r\n") if options["password_stdin"] else None
        user = add_user(
            username=options["username"],
            roles=options["role"],
            name=options["full_name"],
            email=options["email"],
            password=password,
            by=None,
        )
        self.stdout.write(f"Added {user.username} ({', '.join(user.roles)}).")
        if password is None:
            self.stdout.write(f"They can choose a password within three days at {password_link(user)}")
