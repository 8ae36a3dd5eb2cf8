from django.contrib.auth.views import LogoutView
from django.urls import path

from . import views

urlpatterns = [
    path("sign-up", views.sign_up, name="sign_up"),
    path("sign-in", views.SignIn.as_view(), name="sign_in"),
    path("sign-out", LogoutView.as_view(), name="sign_out"),
    path("password/reset", views.ask_for_reset, name="password_reset"),
    path("password/sent", views.reset_sent, name="password_sent"),
    path("password/reset/<uidb64>/<token>", views.ChooseNewPassword.as_view(), name="password_choose"),
    path("account", views.account, name="account"),
    path("account/email", views.change_email, name="account_email"),
    path("account/email/resend", views.resend_link, name="email_resend"),
    path("email/confirm/<int:user_id>/<token>", views.confirm_email, name="email_confirm"),
    path("account/password", views.ChangePassword.as_view(), name="account_password"),
    path("account/tokens", views.create_token, name="token_new"),
    path("account/tokens/<int:token_id>/revoke", views.revoke_token, name="token_revoke"),
]
