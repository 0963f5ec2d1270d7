from django.apps import AppConfig


class HandoffConfig(AppConfig):
    name = "handoff"

    def ready(self) -> None:
        from access.log import detail_labellers, subject_namers
        from handoff.log_links import field_labels, links_to_records

        subject_namers.append(links_to_records)
        detail_labellers["predicate_id"] = field_labels
