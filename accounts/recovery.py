"""Resetting a password by email. A job sends the link, so the page waits for no mail server."""

from django.conf import settings
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from runtime import jobs
from runtime.transactions import write

from . import throttle
from .models import User

RESETS_PER_ADDRESS = 10
RESETS_PER_MAILBOX = 3


@write()
def request_reset(email: str, *, address: str, site_url: str) -> None:
    """Counts and answers alike whether or not an account has this email."""
    rule = f"At most {RESETS_PER_ADDRESS} links an hour can be asked for from one network address"
    throttle.count("resets", address, limit=RESETS_PER_ADDRESS, rule=rule)
    rule = f"At most {RESETS_PER_MAILBOX} links an hour can be asked for one email address"
    throttle.count("resets", email.casefold(), limit=RESETS_PER_MAILBOX, rule=rule)
    for user in PasswordResetForm().get_users(email):
        mail_reset_link.enqueue(user=user.pk, site_url=site_url)


@write()
def shut_out_others(user: User) -> None:
    """After a reset, nothing that was set up with the old password leads back in."""
    user.tokens.all().delete()
    User.objects.filter(pk=user.pk).update(unconfirmed_email="")


@jobs.slow("accounts.mail_reset_link", queue="network", lease_seconds=120)
def mail_reset_link(*, user: int, site_url: str) -> jobs.Commit:
    account = User.objects.get(pk=user)
    if settings.EMAIL_URL and account.email:
        who, token = urlsafe_base64_encode(str(user).encode()), default_token_generator.make_token(account)
        context = {
            "username": account.username,
            "link": site_url + reverse("password_choose", args=[who, token]),
            "hours": settings.PASSWORD_RESET_TIMEOUT // 3600,
        }
        body = render_to_string("email/password_reset.txt", context)
        send_mail("Choose a new Wunderland password", body, None, [account.email])
    return lambda: None
