"""Finding accounts."""

import re

from django.db.models import QuerySet

from .models import User


def named(username: str) -> QuerySet[User]:
    """Whatever the case. On SQLite, `iexact` would fold ASCII letters only."""
    return User.objects.filter(username__iregex=f"^{re.escape(username)}$")


def no_admin_has_signed_in() -> bool:
    return not User.objects.filter(is_superuser=True, last_login__isnull=False).exists()
