"""Joining, and what a user may change about their account. Leaving is `society.roster`."""

from runtime import hooks
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField

from . import confirmation, queries, throttle
from .models import User

SIGN_UPS_PER_HOUR = 20
WRONG_PASSWORDS_PER_HOUR = 8


def require_free_name(username: str, *, besides: int | None = None) -> None:
    if queries.named(username).exclude(pk=besides or 0).exists():
        raise InvalidField("username", "that username is taken.", code="username_taken")


@write()
def sign_up(username: str, password_hash: str, *, email: str = "", address: str, site_url: str = "") -> User:
    """Takes the password already hashed: hashing is slow on purpose, and every other writer would wait."""
    if not Network.current().sign_up_open:
        raise Refusal("sign_up_closed", "Sign-up is closed.", status=403)
    require_free_name(username)
    rule = f"At most {SIGN_UPS_PER_HOUR} accounts an hour can be made from one network address"
    throttle.count("sign_ups", address, limit=SIGN_UPS_PER_HOUR, rule=rule)
    user = User.objects.create_user(username)
    user.password = password_hash
    user.save(update_fields=["password"])
    if email:
        confirmation.request_link(user, email, site_url=site_url)
    return user


@write()
def set_email(user: User, email: str, *, email_drafts: bool, site_url: str) -> None:
    """A new address takes the place of the present one only once it is confirmed."""
    if email_drafts and not email:
        raise InvalidField("email", "give an address, or switch off the email about drafts.")
    user.refresh_from_db()
    if not email and user.unconfirmed_email:  # the box showed only the address that was waiting
        user.unconfirmed_email = ""
    elif email in ("", user.email):
        user.email, user.unconfirmed_email = email, ""
    elif email != user.unconfirmed_email:
        confirmation.request_link(user, email, site_url=site_url)
    user.email_drafts = email_drafts
    user.save(update_fields=["email", "unconfirmed_email", "email_drafts"])
    if email_drafts:
        hooks.remind(owner=user.pk)


def knows_password(user: User, password: str) -> bool:
    """For someone already signed in. A try counts before it is checked, so tries made at once all count."""
    who = str(user.pk)
    rule = f"At most {WRONG_PASSWORDS_PER_HOUR} wrong passwords an hour can be tried"
    throttle.count("wrong_passwords", who, limit=WRONG_PASSWORDS_PER_HOUR, rule=rule)
    if right := user.check_password(password):
        throttle.forget("wrong_passwords", who)
    return right
