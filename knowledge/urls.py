from django.urls import path

from knowledge.answers import views as answers
from knowledge.documents import views as documents
from knowledge.messages import urls as messages
from knowledge.views import knowledge_settings

app_name = "knowledge"

urlpatterns = [
    path("ask/", answers.ask_page, name="ask"),
    path("records/<int:pk>/ask/", answers.ask_page, name="subject_ask"),
    path("ask/<uuid:pk>/delete/", answers.delete, name="delete_conversation"),
    path("documents/", documents.documents, name="documents"),
    path("documents/new/", documents.add, name="new_document"),
    path("documents/<int:pk>/", documents.document, name="document"),
    path("documents/<int:pk>/new/", documents.add, name="new_version"),
    path("documents/<int:pk>/compare/", documents.compare, name="compare"),
    path("documents/<int:pk>/end/", documents.end_or_remove, name="end_document"),
    path("documents/<int:pk>/endings/<int:ending>/undo/", documents.undo_ending, name="undo_ending"),
    *messages.urlpatterns,
    path("settings/answers/", knowledge_settings, name="settings"),
]
