"""The parts of allauth that are in use, each with its policy. The names are those that allauth looks up."""

from allauth.account import views as account
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from allauth.socialaccount.providers.openid_connect import views as openid
from django.urls import path
from django.views.generic import RedirectView

from access.policy import allow_signed_in, public
from access.signin import views

urlpatterns = [
    path("sign-in/", public(account.login), name="account_login"),
    path("sign-in/code/", public(mfa.authenticate), name="mfa_authenticate"),
    path("sign-in/forgotten/", views.forgotten_password, name="account_reset_password"),
    path("sign-in/password/<int:user_id>/<str:key>/", views.new_password, name="new_password"),
    path(
        "sign-in/cancelled/",
        public(RedirectView.as_view(pattern_name="account_login")),
        name="socialaccount_login_cancelled",
    ),
    path("sign-in/with/<str:provider_id>/", views.single_sign_on, name="openid_connect_login"),
    path("sign-in/with/<str:provider_id>/callback/", public(openid.callback), name="openid_connect_callback"),
    path("sign-out/", public(account.logout), name="account_logout"),
    path("me/confirm/", allow_signed_in(account.reauthenticate), name="account_reauthenticate"),
    path("me/confirm/code/", allow_signed_in(mfa.reauthenticate), name="mfa_reauthenticate"),
    path("me/password/", allow_signed_in(account.password_change), name="account_change_password"),
    path("me/password/none/", views.no_password, name="account_set_password"),
    path("me/two-factor/", allow_signed_in(mfa.index), name="mfa_index"),
    path("me/two-factor/on/", allow_signed_in(totp.activate_totp), name="mfa_activate_totp"),
    path("me/two-factor/off/", allow_signed_in(totp.deactivate_totp), name="mfa_deactivate_totp"),
    path("me/two-factor/codes/", allow_signed_in(codes.view_recovery_codes), name="mfa_view_recovery_codes"),
    path(
        "me/two-factor/codes/new/", allow_signed_in(codes.generate_recovery_codes), name="mfa_generate_recovery_codes"
    ),
    path(
        "me/two-factor/codes/file/", allow_signed_in(codes.download_recovery_codes), name="mfa_download_recovery_codes"
    ),
]
