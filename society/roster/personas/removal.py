"""What account deletion and retention remove."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from accounts.models import User
from runtime import clock
from society.models.personas import Origin, Upload

from .uploads import LIFE


def erase(user: User) -> None:
    Upload.objects.filter(owner=user).delete()
    Origin.objects.filter(seed__owner=user).delete()


def outdated(history: datetime) -> list[QuerySet[Any]]:
    return [Upload.objects.filter(created_at__lt=clock.now() - LIFE)]
