from typing import Any

from django.core.management.base import BaseCommand

from knowledge.embeddings import embed_waiting, load_model


class Command(BaseCommand):
    help = "Fetch the embedding model to this host, and embed the passages that are waiting."

    def handle(self, *args: Any, **options: Any) -> None:
        load_model(download=True)
        self.stdout.write(f"The model is ready. Passages embedded now: {embed_waiting():,}.")
