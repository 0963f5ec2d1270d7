from django.urls import path

from knowledge.messages import views

urlpatterns = [
    path("messages/", views.messages, name="messages"),
    path("records/<int:pk>/messages/", views.messages, name="subject_messages"),
    path("messages/new/", views.add, name="new_message"),
    path("records/<int:pk>/messages/new/", views.add, name="new_subject_message"),
    path("messages/<int:pk>/", views.message, name="message"),
    path("messages/<int:pk>/link/", views.link, name="link_message"),
    path("messages/<int:pk>/reread/", views.reread, name="reread_message"),
    path("proposals/<uuid:pk>/", views.proposal, name="proposal"),
    path("proposals/<uuid:pk>/accept/", views.accept, name="accept"),
    path("proposals/<uuid:pk>/reject/", views.reject, name="reject"),
    path("proposals/<uuid:pk>/reopen/", views.reopen, name="reopen"),
]
