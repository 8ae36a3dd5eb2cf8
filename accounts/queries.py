"""Finding accounts."""

import re

from django.db.models import QuerySet

from runtime.refusals import one
from runtime.reuse.querysets import ReusingQuerySet
from runtime.validation import storable

from .models import User


def named(username: str) -> QuerySet[User]:
    """Whatever the case. On SQLite, `iexact` would fold ASCII letters only."""
    return User.objects.filter(username__iregex=f"^{re.escape(username)}$")


def by_username(username: str) -> User:
    return one(User.objects.filter(username=storable(username), is_active=True), "user")


def no_admin_has_signed_in() -> bool:
    return not User.objects.filter(is_superuser=True, last_login__isnull=False).exists()


def staff_ids() -> set[int]:
    return set(ReusingQuerySet(User).filter(is_staff=True).values_list("pk", flat=True))
