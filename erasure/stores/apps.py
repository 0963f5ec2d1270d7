from django.apps import AppConfig

from gate.deferring import deferred


class StoresConfig(AppConfig):
    name = "erasure.stores"

    def ready(self) -> None:
        from erasure import hooks

        hooks.outside_erasers.append(deferred("erasure.stores.steps.erase_in_stores"))
        hooks.outside_verifiers.append(deferred("erasure.stores.steps.verify_stores"))
        hooks.retained_copies.append(deferred("erasure.stores.steps.copies_in_stores"))
