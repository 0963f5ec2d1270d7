from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand
from pydantic_core import to_json

from access.installation import pinned_installation
from claims.reading import Moment, read_subject
from claims.times import named_instant
from claims.values import parse_key


class Command(BaseCommand):
    help = "Print what holds for one account or person."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("subject", metavar="SUBJECT", help="a key such as account:acme")
        parser.add_argument("--at", metavar="TIME", help="what was true then")
        parser.add_argument("--known-at", metavar="TIME", help="as it was known then")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        with pinned_installation() as place:
            moment = Moment(named_instant(options["at"], "--at"), named_instant(options["known_at"], "--known-at"))
            facts = read_subject(parse_key(options["subject"]), moment, by=None)
        if options["json"]:
            self.stdout.write(to_json({"facts": facts}).decode())
            return
        width = max((len(fact["predicate"]) for fact in facts), default=0)
        for fact in facts:
            # A stored value must not be able to drive the terminal.
            value = "".join(letter if letter.isprintable() else " " for letter in fact["value"])
            start, end = (
                time and time.astimezone(place.zone).date() for time in (fact["valid_from"], fact["valid_to"])
            )
            period = f"{start} to {end}" if end else f"from {start}"
            self.stdout.write(f"{fact['predicate']:{width}}  {value}  ({fact['status']}, {period})")
        if not facts:
            self.stdout.write("Nothing holds at that moment.")
