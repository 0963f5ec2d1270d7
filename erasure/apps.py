from importlib import import_module

from django.apps import AppConfig


class ErasureConfig(AppConfig):
    name = "erasure"

    def ready(self) -> None:
        from access.chain import anchor_sources
        from erasure.anchors import anchored_heads

        anchor_sources.append(anchored_heads)
        import_module("erasure.replay")  # registers with the ledger
