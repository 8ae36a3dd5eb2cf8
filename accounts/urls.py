from django.contrib.auth.views import LogoutView
from django.urls import path

from . import views

urlpatterns = [
    path("sign-up", views.sign_up),
    path("sign-in", views.SignIn.as_view()),
    path("sign-out", LogoutView.as_view()),
    path("password/reset", views.ask_for_reset),
    path("password/sent", views.reset_sent),
    path("password/reset/<uidb64>/<token>", views.ChooseNewPassword.as_view()),
    path("account", views.account),
    path("account/email", views.change_email),
    path("account/password", views.ChangePassword.as_view()),
    path("account/tokens", views.create_token),
    path("account/tokens/<int:token_id>/revoke", views.revoke_token),
]
