from django.urls import path

from imports.models import Sync
from imports.results import views as results
from imports.sources import views as sources
from imports.syncs import views as syncs
from imports.wizard import views as wizard

app_name = "imports"

urlpatterns = [
    path("imports/new/", wizard.new, name="new"),
    path("imports/new/<int:pk>/columns/", wizard.columns, name="columns"),
    path("imports/new/<int:pk>/restart/", wizard.restart, name="restart"),
    path("imports/new/<int:pk>/toml/", wizard.toml, name="toml"),
    path("imports/new/<int:pk>/details/", wizard.details, name="details"),
    path("imports/new/<int:pk>/preview/", wizard.preview, name="preview"),
    path("imports/new/<int:pk>/ask/", wizard.ask_admins, name="ask_admins"),
    path("imports/new/<int:pk>/cancel/", wizard.cancel, name="cancel"),
    path("sources/", sources.sources, name="sources"),
    path("sources/<int:pk>/", sources.source, name="source"),
    path("sources/<int:pk>/fix-list/", sources.fixes, name="fix_list"),
    path("sources/<int:pk>/syncs/folder/", syncs.new, {"kind": Sync.Kind.FOLDER}, name="new_folder_sync"),
    path("sources/<int:pk>/syncs/s3/", syncs.new, {"kind": Sync.Kind.S3}, name="new_s3_sync"),
    path("sources/syncs/<int:pk>/", syncs.edit, name="sync"),
    path("sources/syncs/<int:pk>/check/", syncs.check, name="check_sync"),
    path("sources/syncs/<int:pk>/delete/", syncs.delete, name="delete_sync"),
    path("sources/mappings/<int:pk>/", sources.mapping_file, name="mapping"),
    path("sources/mappings/<int:pk>/delete/", sources.delete_mapping, name="delete_mapping"),
    path("sources/imports/<int:pk>/", results.run, name="run"),
    path("sources/imports/<int:pk>/bad-rows/", results.bad_rows, name="bad_rows"),
    path("sources/imports/<int:pk>/confirm/", results.confirm, name="confirm"),
    path("sources/imports/<int:pk>/discard/", results.discard, name="discard"),
    path("sources/imports/<int:pk>/undo/", results.undo, name="undo"),
    path("sources/imports/<int:pk>/retry/", results.retry, name="retry"),
]
