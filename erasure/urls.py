from django.urls import include, path

from claims.forgetting import IMPORT
from erasure.desk.views import actions, approving, documents, filing, following, queue

app_name = "erasure"

urlpatterns = [
    path("erasures/", queue.queue, name="queue"),
    path("erasures/find/", queue.find, name="find"),
    path("erasures/sources/", queue.sources, name="sources"),
    path("erasures/key.pem", documents.receipt_key, name="receipt_key"),
    path("erasures/new/", filing.new, name="new"),
    path("erasures/new/person/<int:pk>/", filing.file_for, name="file_for"),
    path("erasures/new/value/<int:pk>/<int:predicate_id>/", filing.remove_value, name="remove_value"),
    path("erasures/new/import/<int:pk>/", filing.remove, {"kind": IMPORT}, name="remove_import"),
    path("erasures/new/<slug:kind>/<int:pk>/", filing.remove, name="remove"),
    path("erasures/export/<int:pk>/", documents.export_person, name="export_person"),
    path("erasures/<uuid:id>/", following.request_page, name="request"),
    path("erasures/<uuid:id>/progress/", following.progress, name="progress"),
    path("erasures/<uuid:id>/approve/", approving.approval, name="approve"),
    path("erasures/<uuid:id>/do/<slug:name>/", actions.act, name="act"),
    path("erasures/<uuid:id>/scrub/", actions.scrub_now, name="scrub_now"),
    path("erasures/<uuid:id>/retry/", actions.retry, name="retry"),
    path("erasures/<uuid:id>/replied/", actions.replied, name="replied"),
    path("erasures/<uuid:id>/notified/", actions.notified, name="notified"),
    path("erasures/<uuid:id>/export/", documents.export_request, name="export_request"),
    path("erasures/<uuid:id>/receipt/", documents.receipt, name="receipt"),
    path("erasures/<uuid:id>/receipt.pdf", documents.receipt_as_pdf, name="receipt_pdf"),
    path("erasures/<uuid:id>/receipt.json", documents.receipt_as_json, name="receipt_json"),
    path("", include("erasure.stores.urls")),
]
