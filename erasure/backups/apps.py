from django.apps import AppConfig


class BackupsConfig(AppConfig):
    name = "erasure.backups"

    def ready(self) -> None:
        from erasure import hooks
        from erasure.backups.mirror import check_mirror
        from erasure.backups.register import backups_as_retained_copies

        hooks.outside_verifiers.append(check_mirror)
        hooks.retained_copies.append(backups_as_retained_copies)
