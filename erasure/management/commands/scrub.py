from typing import Any

from django.core.management.base import BaseCommand

from erasure.progress import scrub_now


class Command(BaseCommand):
    help = "Run the waiting scrub now. It locks each table for as long as its rewrite takes."

    def handle(self, *args: Any, **options: Any) -> None:
        served = scrub_now()
        self.stdout.write(f"Scrubbed the database for {served} request(s)." if served else "No scrub is waiting.")
