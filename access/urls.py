from django.urls import path

from access.views import first_admin, home, installation, log, notices, tokens, users

app_name = "access"

urlpatterns = [
    path("", home.home, name="home"),
    path("welcome/<str:key>/", first_admin.first_admin, name="first_admin"),
    path("notices/", notices.notices, name="notices"),
    path("notices/<int:notice_id>/", notices.open_notice, name="open_notice"),
    path("audit/", log.log, name="audit"),
    path("audit/check/", log.check, name="check_audit"),
    path("settings/users/", users.users, name="users"),
    path("settings/users/new/", users.invite, name="invite"),
    path("settings/users/<int:user_id>/", users.user, name="user"),
    path("settings/users/<int:user_id>/link/", users.new_link, name="new_link"),
    path("settings/users/<int:user_id>/reset/", users.reset, name="reset_sign_in"),
    path("settings/users/<int:user_id>/active/", users.activate, name="set_active"),
    path("settings/tokens/", tokens.tokens, name="tokens"),
    path("settings/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke_token"),
    path("settings/installation/", installation.settings, name="installation"),
]
