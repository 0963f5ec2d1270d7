from django.apps import AppConfig
from django.db.models.signals import post_migrate


class KnowledgeConfig(AppConfig):
    name = "knowledge"

    def ready(self) -> None:
        from knowledge.vectors import enable_vectors

        post_migrate.connect(enable_vectors, sender=self)
