from django.apps import AppConfig


class HandoffConfig(AppConfig):
    name = "handoff"

    def ready(self) -> None:
        from access.log import subject_namers
        from handoff.log_links import links_to_records

        subject_namers.append(links_to_records)
