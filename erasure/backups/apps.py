from django.apps import AppConfig

from gate.deferring import deferred


class BackupsConfig(AppConfig):
    name = "erasure.backups"

    def ready(self) -> None:
        from erasure import hooks

        hooks.outside_verifiers.append(deferred("erasure.backups.mirror.check_mirror"))
        hooks.retained_copies.append(deferred("erasure.backups.register.backups_as_retained_copies"))
