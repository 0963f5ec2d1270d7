from django.urls import path

from handoff.handoffs import acting, views

urlpatterns = [
    path("records/<int:pk>/hand-off/", acting.hand_off_account, name="hand_off"),
    path("handoffs/", views.handoffs, name="handoffs"),
    path("handoffs/new/", acting.hand_off_book, name="hand_off_book"),
    path("handoffs/<int:pk>/", views.overview, name="handoff"),
    path("handoffs/<int:pk>/contests/", views.contests, name="handoff_contests"),
    path("handoffs/<int:pk>/accounts/<int:account_id>/", views.account, name="handed_account"),
    path("handoffs/<int:pk>/accounts/<int:account_id>/leave-out/", acting.leave_out, name="leave_out"),
    path("handoffs/<int:pk>/checklist/<int:item_id>/", acting.tick, name="tick"),
    path("handoffs/<int:pk>/settle/", acting.settle, name="settle_handed"),
    path("handoffs/<int:pk>/carry/", acting.carry, name="carry"),
    path("handoffs/<int:pk>/accept/", acting.accept, name="accept"),
    path("handoffs/<int:pk>/decline/", acting.decline, name="decline"),
    path("handoffs/<int:pk>/withdraw/", acting.withdraw, name="withdraw"),
]
