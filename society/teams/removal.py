from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from accounts.models import User
from society.models.teams import TeamMessage, TeamTask


def erase(user: User) -> None:
    user.teams.all().delete()


def outdated(history: datetime) -> list[QuerySet[Any]]:
    """An unread message waits for its reader, however long."""
    return [
        TeamTask.objects.filter(moved_at__lt=history).exclude(state__in=TeamTask.OPEN),
        TeamMessage.objects.filter(read_at__lt=history),
    ]
