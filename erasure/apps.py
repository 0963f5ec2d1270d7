from django.apps import AppConfig

from gate.deferring import deferred


class ErasureConfig(AppConfig):
    name = "erasure"

    def ready(self) -> None:
        from access.chain import anchor_sources
        from erasure import events
        from gate.ledger import replayers
        from gate.screen import term_recoverers

        anchor_sources.append(deferred("erasure.anchors.anchored_heads"))
        replayers.update({kind: deferred(f"erasure.replay.{kind}_again") for kind in events.KINDS})
        term_recoverers.append(deferred("erasure.replay.start_again"))
