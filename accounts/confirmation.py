"""Confirming an email address. Until then it is `unconfirmed_email`, and gets no mail but the link."""

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse

from runtime import hooks, jobs
from runtime.refusals import not_found
from runtime.transactions import write

from . import throttle
from .models import User

LINKS_PER_ACCOUNT = 5
LINKS_PER_MAILBOX = 3


class _Tokens(PasswordResetTokenGenerator):
    key_salt = "accounts.confirmation"

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        """A link is spent once either address or the password has changed."""
        return repr((user.pk, user.unconfirmed_email, user.email, user.password, timestamp))


@write()
def request_link(user: User, email: str, *, site_url: str) -> None:
    rule = f"An account can ask for {LINKS_PER_ACCOUNT} confirmation links an hour"
    throttle.count("confirmations", str(user.pk), limit=LINKS_PER_ACCOUNT, rule=rule)
    rule = f"At most {LINKS_PER_MAILBOX} confirmation links an hour are sent to one email address"
    throttle.count("confirmations", email.casefold(), limit=LINKS_PER_MAILBOX, rule=rule)
    user.unconfirmed_email = email
    user.save(update_fields=["unconfirmed_email"])
    mail_link.enqueue(user=user.pk, site_url=site_url)


@jobs.slow("accounts.mail_confirmation_link", queue="network", lease_seconds=120)
def mail_link(*, user: int, site_url: str) -> jobs.Commit:
    account = User.objects.get(pk=user)
    if settings.EMAIL_URL and account.unconfirmed_email:
        context = {
            "username": account.username,
            "link": site_url + reverse("email_confirm", args=[user, _Tokens().make_token(account)]),
            "hours": settings.PASSWORD_RESET_TIMEOUT // 3600,
        }
        body = render_to_string("email/confirm.txt", context)
        send_mail("Confirm your email address for Wunderland", body, None, [account.unconfirmed_email])
    return lambda: None


def account_of(user_id: int, token: str) -> User | None:
    """Whose link this is, if it still works."""
    user = User.objects.filter(pk=user_id, is_active=True).exclude(unconfirmed_email="").first()
    return user if _Tokens().check_token(user, token) else None


@write()
def confirm(user_id: int, token: str) -> None:
    if (user := account_of(user_id, token)) is None:
        raise not_found("link")
    user.email, user.unconfirmed_email = user.unconfirmed_email, ""
    user.save(update_fields=["email", "unconfirmed_email"])
    if user.email_drafts:
        hooks.remind(owner=user.pk)
