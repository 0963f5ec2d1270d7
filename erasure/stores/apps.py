from django.apps import AppConfig


class StoresConfig(AppConfig):
    name = "erasure.stores"

    def ready(self) -> None:
        from erasure import hooks
        from erasure.stores import steps

        hooks.outside_erasers.append(steps.erase_in_stores)
        hooks.outside_verifiers.append(steps.verify_stores)
        hooks.retained_copies.append(steps.copies_in_stores)
