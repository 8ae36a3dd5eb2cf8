"""What account deletion removes of the person. The row stays, since ledgers point at it."""

import re

from axes.models import AccessAttempt
from django.db.models import Q

from runtime.models import Job

from .models import User


def erase(user: User) -> None:
    user.refresh_from_db()
    _forget_failed_sign_ins(user)
    # A mail server's complaint names the address.
    Job.objects.filter(Q(arguments__user=user.pk) | Q(arguments__owner=user.pk)).delete()
    user.tokens.all().delete()
    user.username = f"deleted#{user.pk}"  # no account can be given a name with # in it
    user.email = user.unconfirmed_email = user.first_name = user.last_name = ""
    user.is_active = user.is_staff = user.is_superuser = user.email_drafts = False
    user.set_unusable_password()
    user.save()


def _forget_failed_sign_ins(user: User) -> None:
    """An attempt belongs to no account: it holds only what was typed, and the page that it was to lead to."""
    typed = "|".join(re.escape(each) for each in (user.username, user.email, user.unconfirmed_email) if each)
    AccessAttempt.objects.filter(username__iregex=rf"^\s*({typed})\s*$").delete()
    AccessAttempt.objects.update(get_data="", post_data="")
