from django.urls import include, path

app_name = "handoff"

urlpatterns = [
    path("", include("handoff.actions.urls")),
    path("", include("handoff.commitments.urls")),
    path("", include("handoff.contests.urls")),
    path("", include("handoff.dossier.urls")),
    path("", include("handoff.duplicates.urls")),
    path("", include("handoff.handoffs.urls")),
    path("", include("handoff.portfolio.urls")),
    path("", include("handoff.record.urls")),
    path("", include("handoff.timeline.urls")),
]
