from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ClaimsConfig(AppConfig):
    name = "claims"

    def ready(self) -> None:
        from claims.built_in import install_built_in

        post_migrate.connect(install_built_in, sender=self)
